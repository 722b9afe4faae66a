"""The rule for which words are forms of one word, such as "pinned" and "pinning".

English endings are known only to SQLite's Porter stemmer, which the full-text index matches with.
Everything else goes by a word's prefix: the part that the stemmer keeps, and never the last few
letters of a long word, because other languages have their endings there. A search counts words
with the same prefix as related, and a snippet highlights them.
"""

from collections.abc import Sequence

from lore_hooks.search.corpus import Corpus

TOKENIZER = "porter ascii"
# How many letters of a long word are taken for its ending, whatever its language.
ENDING_LENGTH = 3
# Unrelated words often share a shorter prefix than this, unless the stemmer chose it.
SAFE_PREFIX_LENGTH = 5
MIN_PREFIX_LENGTH = 3


def prefixes(corpus: Corpus, words: Sequence[str]) -> dict[str, str]:
    """For each word, the beginning that its other forms share."""
    stems = corpus.stems(words)
    return {word: _prefix(word, stems.get(word, word)) for word in words}


def _prefix(word: str, stem: str) -> str:
    prefix = word[: max(SAFE_PREFIX_LENGTH, len(word) - ENDING_LENGTH)]
    # A stem is not always a beginning of its word: the stem of "retry" is "retri".
    while len(prefix) > MIN_PREFIX_LENGTH and not stem.startswith(prefix):
        prefix = prefix[:-1]
    return prefix
