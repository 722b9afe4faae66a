import pytest
from growth import assert_linear, near_matches

from lore_hooks.search import globs


@pytest.mark.parametrize(
    ("glob", "matched", "missed"),
    [
        ("src/a.py", "src/a.py", "lib/src/a.py"),
        ("./src/*.py", "src/deep/a.py", "src/a.pyc"),
        ("/src", "src/deep/a.py", "src2/a.py"),
        ("src/", "src/a.py", "src.py"),
        ("**/Dockerfile", "Dockerfile", "Dockerfile.old"),
        ("src/**/a.py", "src/a.py", "lib/a.py"),
        ("src/**/x/**/a.py", "src/deep/x/a.py", "src/a.py"),
        ("*.{ts,tsx}", "ui/a.tsx", "ui/a.js"),
        ("app/[id]/*", "app/[id]/page.tsx", "app/i/page.tsx"),
        ("t/{name}/(a|b).+", "t/{name}/(a|b).+", "t/name/a.x"),
        ("ab*ba", "abba", "aba"),
    ],
)
def test_globs(glob, matched, missed):
    assert globs.matching(glob, [matched, missed]) == [matched]


def test_no_glob_is_a_trap():
    for opening, unit in near_matches(["*", "a", "*a", "**/", "/", "{", "}", "{a,b}", ","], 60):
        assert_linear(lambda path, glob=opening + unit * 40: globs.matching(glob, [path]), "", "a")
