"""Text is split one run at a time, which must give what splitting it whole gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_hooks.search import terms

PIECES = [
    *["cache", "maxRetries", "HTTPServer", "a" * 70, "C++", "c#", "Größe", "œuf", "e\u0301", "42"],
    *["設定", "ไฟล์", "हिंदी", "¨", "-", "_", ".", " ", "\n", "\u00a0", "\u3000"],
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_words_are_those_of_the_whole_text(text):
    split = [terms.split(chunk) for chunk in terms.chunks(text)]
    ordered = [word for parts, _ in split for word in parts]
    joined = [whole for _, whole in split if whole]
    assert terms.words(text) == (ordered, joined)


@pytest.mark.parametrize(
    ("written", "path"),
    [("Dockerfile,", "Dockerfile"), ("(.env)", ".env"), ("src/auth", "src/auth"), ("a\\b", "a/b")],
)
def test_each_sign_of_a_path_is_enough(written, path):
    assert terms.paths(f"look at {written} first") == {path}
