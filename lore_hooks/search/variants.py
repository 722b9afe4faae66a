"""Find the other forms of a word: inflected, respelled, inside a compound, or mistyped.

In English these rules would confuse "plane" with "plan" and "transaction" with "action", so most of
them apply only to memories in other languages.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore_hooks.search.corpus import Corpus

MIN_STEM_LENGTH = 3
# A text counts as English if this share of its words are among `_ENGLISH_MARKERS`.
MIN_ENGLISH_SHARE = 0.06

# Common in English, and rare in other languages.
_ENGLISH_MARKERS = frozenset(
    [
        "the",
        "and",
        "that",
        "with",
        "for",
        "not",
        "this",
        "are",
        "from",
        "when",
        "it",
        "its",
        "be",
        "by",
        "or",
        "if",
        "must",
        "should",
        "never",
        "always",
        "only",
        "after",
        "before",
        "because",
        "use",
        "you",
        "have",
        "has",
        "which",
        "but",
        "is",
        "of",
    ]
)
# Each set also occurs in another language, so it does not prove that a text is English.
_ALSO_FOREIGN = [
    {"is", "of"},
    {"is", "be"},
    {"by", "but"},
    {"for", "by"},
    {"use", "has"},
    {"are", "or"},
    {"not"},
]
_FINAL_LETTERS = str.maketrans("ךםןףץىة", "כמנפציه")

# Word endings, with one line for each language or family. Two forms of a word take their endings
# from the same line. They are written as `spelling_key` spells them: in lower case, without
# accents or final letter forms.
_LATIN = [
    "a e i o u y em ou am ach ami ech um ich im emu eho ych ym ymi ovi ove om ov och",  # Czech
    "a e i o u y em ie om ow ach ami owi ego emu ej ych ym ymi iem ia iu",  # Polish
    "a e i o u om ama ima ovi ova ove",  # South Slavic
    "e en er es em ern n s",  # German, Dutch
    "a e en et er ar or an na ene erne arna orna",  # Nordic
    "a e i o as es os s ul ului ele ii ile ilor",  # Romance
    "a e i u ler lar leri lari de da den dan in un yi yu ye ya si su nin nun",  # Turkish
    "n t a ssa sta lla lta lle ksi en ot ok ek ak at et ban ben nak nek",  # Finnish, Hungarian
]
_CYRILLIC = [
    """а е и о у ы ь ю я і є ам ах ами ям ях ями ов ев еи ои ом ем ою ею ью ыи ии ая яя ое ее ые
    ие ую юю ых их ым им ыми ими ого его ому ему ия ию иеи иям иях ів ові ті та то те ът ата ите
    ть ти ет ит ут ют ат ят ить ать ять еть ает ают"""
]
_GREEK = ["α ε η ι ο ω ασ εσ ησ οσ ου οι ων ουσ εισ εων ια ιου ιων ει ουν ατα ατοσ ατων"]
_HEBREW = ["ה ת י ימ ות"]
_ARABIC = ["ه ات ان ين ون ي ها هم"]
_DEVANAGARI = ["ा े ी ो ों ें ियों ियाँ ियां"]

_HEBREW_CLITICS = "ה ב ל מ כ ש מה שה שב של שמ כש כשה"
_ARABIC_CLITICS = "ال ب ل ك بال كال لل"
# A vowel before the last consonant of a stem may drop out before an ending: "ошибок", "ошибка".
_FLEETING_LATIN = "e"
_FLEETING_CYRILLIC = "ео"

MAX_VARIANTS = 24
# From this length on, two spellings with one key are the same word even in English. Shorter
# ones may not be: "poet" and "pot".
MIN_RESPELLED_LENGTH = 5
MIN_PART_LENGTH = 4
# What is left of a compound without the word has at least this many letters.
MIN_REST_LENGTH = 3
MIN_REST_LENGTH_IN_ENGLISH = 5
# A shorter stem would match too many unrelated words.
MIN_STEM_PART_LENGTH = 6
# What may stand between the parts of a compound.
_LINKING_LETTERS = ("", "s", "n", "e", "en", "es")

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, at) for row, keys in enumerate(_KEY_ROWS) for at, key in enumerate(keys)}
# Changing a letter of a shorter word too often gives another word: "state" and "stage".
MIN_CHANGED_LENGTH = 6
_VOWELS = "aeiouy"
_SOUND_ALIKE = (_VOWELS, "ckq", "csz", "gj", "dt", "bp", "fvw")


class Variants(NamedTuple):
    """The indexed words that may stand for a word of the query."""

    # These stand for the word in any memory.
    anywhere: list[str]
    # These stand for it only in a memory that is not in English.
    outside_english: list[str]
    # Words that may contain it by chance: English ones, or "Transport" for "Sport".
    doubtful: list[str]


def find_variants(corpus: Corpus, word: str) -> Variants:
    """Return the word's inflections, respellings and compounds that are in the corpus."""
    if any(character.isdigit() for character in word):
        return Variants([], [], [])
    key = spelling_key(word)
    others = _shortest_others(word, corpus.spelled(_inflected_keys(word)))
    doubtful = _shortest_others(word, _compounds(corpus, key, english=False))
    if len(key) >= MIN_STEM_PART_LENGTH:
        others += doubtful
        doubtful = []
    if not word.isascii():
        return Variants(others, [], doubtful)
    doubtful += _shortest_others(word, _compounds(corpus, key, english=True))
    respelled = []
    if len(key) >= MIN_RESPELLED_LENGTH:
        respelled = _shortest_others(word, [key, *corpus.spelled([key], english=True)])
    return Variants(respelled, others, doubtful)


def split_compound(corpus: Corpus, word: str) -> list[tuple[str, str]]:
    """Return the pairs of words, from non-English memories, that this word could be made of."""
    key = spelling_key(word)
    found = []
    for at in range(MIN_PART_LENGTH, len(key) - MIN_PART_LENGTH + 1):
        for last in corpus.spelled([key[at:]]):
            heads = {key[:at].removesuffix(letters) for letters in _LINKING_LETTERS}
            heads = {head for head in heads if len(head) >= MIN_PART_LENGTH}
            found += [(first, last) for first in corpus.spelled(heads)]
    return found[:MAX_VARIANTS]


def is_typo(typed: str, meant: str) -> bool:
    """Return whether `typed` is likely a mistake for `meant`, rather than a different word.

    `meant` must be one edit away from `typed`, or complete it.
    """
    if len(typed) < len(meant) or sorted(typed) == sorted(meant):
        return True  # Letters were left out or swapped.
    at = 0
    while at < len(meant) and typed[at] == meant[at]:
        at += 1
    letter = typed[at]
    # People seldom get the first letter wrong, and it is how names are coined: "preact".
    if at == 0 or letter.isdigit():
        return False
    if len(typed) == len(meant) < MIN_CHANGED_LENGTH:
        return False
    if not typed.isascii():
        return True  # The keyboard is not known.
    if len(typed) == len(meant):
        return _are_near(letter, meant[at]) or _sound_alike(letter, meant[at])
    beside = typed[at - 1] + typed[at + 1 : at + 2]
    return letter in _VOWELS or any(_are_near(letter, other) for other in beside)


def is_english(words: Sequence[str]) -> bool:
    """Return whether a text with these words seems to be in English."""
    found = [word for word in words if word in _ENGLISH_MARKERS]
    if any(shared.issuperset(found) for shared in _ALSO_FOREIGN):
        return False
    return len(found) >= MIN_ENGLISH_SHARE * len(words)


def spelling_key(word: str) -> str:
    """Return a form of the word that its alternative spellings share.

    The index stores "ö" as "o", so "oe" becomes "o" too.
    """
    if word.isascii():
        return re.sub("(?<=[aou])e|(?<=a)a", "", word)
    return word.translate(_FINAL_LETTERS)


def _possible_stems(word: str) -> set[str]:
    """Return everything that the word could be without an ending."""
    return {stem for line in _endings(word) for stem in _stems(word, line.split())}


def _inflected_keys(word: str) -> set[str]:
    """Return the keys of all possible forms of the word. Few of them are real words."""
    found = set()
    for bare in _without_clitics(spelling_key(word)):
        found.add(bare)
        for line in _endings(word):
            endings = line.split()
            for stem in _stems(bare, endings):
                found.add(stem)
                found.update(stem + ending for ending in endings)
                found.update(_with_fleeting_vowel(stem, endings))
    return found | {clitic + form for clitic in _clitics(word) for form in found}


def _stems(word: str, endings: list[str]) -> set[str]:
    found = {word.removesuffix(ending) for ending in endings}
    return {stem for stem in found if len(stem) >= MIN_STEM_LENGTH}


def _with_fleeting_vowel(stem: str, endings: list[str]) -> set[str]:
    """Return the stem's forms with a vowel added or dropped before its last consonant."""
    vowels = _FLEETING_LATIN if stem.isascii() else _FLEETING_CYRILLIC
    found = {stem[:-1] + vowel + stem[-1] for vowel in vowels}
    if stem[-2] in vowels and len(stem) > MIN_STEM_LENGTH:
        found.update(stem[:-2] + stem[-1] + ending for ending in endings)
    return found


def _endings(word: str) -> list[str]:
    """Return the endings for the word's script, found by the Unicode block of its last letter."""
    letter = word[-1]
    if letter < "\u0370":
        return _LATIN
    if letter < "\u0400":
        return _GREEK
    if letter < "\u0530":
        return _CYRILLIC
    if "\u05d0" <= letter < "\u0600":
        return _HEBREW
    if "\u0600" <= letter < "\u0700":
        return _ARABIC
    if "\u0900" <= letter < "\u0980":
        return _DEVANAGARI
    return []


def _clitics(word: str) -> list[str]:
    """Return the articles and prepositions that the script prefixes, with and without "and"."""
    if "\u05d0" <= word[0] < "\u0600":
        return [first + rest for first in ("", "ו") for rest in ["", *_HEBREW_CLITICS.split()]]
    if "\u0600" <= word[0] < "\u0700":
        return [first + rest for first in ("", "و", "ف") for rest in ["", *_ARABIC_CLITICS.split()]]
    return []


def _without_clitics(word: str) -> set[str]:
    found = {word.removeprefix(clitic) for clitic in _clitics(word)}
    return {word} | {bare for bare in found if len(bare) >= MIN_STEM_LENGTH}


def _compounds(corpus: Corpus, key: str, *, english: bool) -> list[str]:
    """Return the indexed words that contain this key as one of their parts."""
    if len(key) < MIN_PART_LENGTH:
        return []
    if english:
        found = corpus.containing(key, english=True)
        return [word for word in found if word.find(key) >= MIN_REST_LENGTH_IN_ENGLISH]
    stems = [stem for stem in _possible_stems(key) if len(stem) >= MIN_STEM_PART_LENGTH]
    part = min([key, *sorted(stems)], key=len)
    return [word for word in corpus.containing(part) if _is_part(part, spelling_key(word))]


def _is_part(part: str, whole: str) -> bool:
    """Return whether `whole` has enough letters beside `part` to be a compound of it."""
    before = whole.rfind(part)
    if before == 0:
        return len(whole) - len(part) >= MIN_REST_LENGTH
    return before >= MIN_REST_LENGTH


def _shortest_others(word: str, others: Iterable[str]) -> list[str]:
    """Return the shortest `MAX_VARIANTS` of `others`, leaving out the word itself."""
    return sorted(sorted(set(others) - {word}), key=len)[:MAX_VARIANTS]


def _are_near(one: str, other: str) -> bool:
    """Return whether two letters are on the same key or on neighbouring keys."""
    if one not in _KEYS or other not in _KEYS:
        return False
    row, at = _KEYS[one]
    other_row, other_at = _KEYS[other]
    return abs(row - other_row) <= 1 and abs(at - other_at) <= 1


def _sound_alike(one: str, other: str) -> bool:
    return any(one in group and other in group for group in _SOUND_ALIKE)
