"""The demo runs to its end, and the README's picture shows what it prints."""

import re
import sys
from xml.etree import ElementTree

from helpers import CHECKOUT, run


def words_in(picture):
    texts = ElementTree.parse(picture).iter("{http://www.w3.org/2000/svg}text")
    shown = " ".join(element.text or "" for element in texts)
    return re.findall(r"\w+", re.sub(r"\d{4}-\d\d-\d\d", "DATE", shown))


def test_the_picture_is_what_the_demo_prints(tmp_path):
    run(sys.executable, CHECKOUT / "benchmarks/picture.py", tmp_path / "demo.svg")
    words = words_in(tmp_path / "demo.svg")
    assert "the commit was stopped" in " ".join(words)
    assert words == words_in(CHECKOUT / "docs/demo.svg"), "Run `make picture`."
