"""Split text into the words, identifiers, emoji and paths that the mirror indexes.

SQLite's tokenizers know neither identifiers nor scripts without spaces, so text is split here and
FTS5 only stems it. Wide character classes are slow to compile, so ASCII text never uses them.
"""

import math
import re
import unicodedata
from collections import Counter
from functools import lru_cache

# Stop words are common words that say nothing about a subject. They are listed without accents.
_ENGLISH = """a about after again all also am an and any anyone anything are as at be because been
before being but by can cannot could d did didn do does doesn doing don during each even ever for
from get gets got had has have here how i if in instead into is isn it its just ll m may me might
more most much must my need no nor not now of on off once only or other our ours out over own
please re really s should so some something still such t than that the their them then there these
they this those to too up us ve very via vs was we were what whats when where whether which while
who whom whose why will with within without won would yet you your"""
_SPANISH_PORTUGUESE = """al ao aos cada como con cual cuales cuando cuanto da das de debe debo del
devo donde e el ela ele em en entre era es esa ese eso esta estan este esto eu foi ha hace hacer hay
isso la las le les lo los mais mas mi muy na nao nas nos o onde os ou para pela pelo pero podemos
por porque posso puede puedo qual quais quando que quem quien se sem ser si sin sobre son su sus tem
tiene um uma un una uno y ya"""
_FRENCH_ITALIAN = """au aux avec ce ces cette che dans della des di dois du elle est et faut il ils
je l ne nel nous on perche peut pas pour pourquoi qu quand quel quelle qui quoi sont sur une vous"""
_GERMAN = """auf aus bei das dem den der ein eine einen fur ich im ist kann mit muss nicht oder
sind und von wann warum welche wer wie wir wird wo zu zum zur"""
_TURKISH_RUSSIAN = """bir bu hangi icin ile mu nasil ne neden nedir nerede ve
в где для и из как когда мы на не по почему с что это"""

STOP_WORDS = frozenset(
    f"{_ENGLISH} {_SPANISH_PORTUGUESE} {_FRENCH_ITALIAN} {_GERMAN} {_TURKISH_RUSSIAN}".split()
)
# Chinese and Japanese put no spaces between words, so this pattern finds their stop words.
UNSPACED_STOP_WORDS = (
    "为什么|為什麼|怎么样|怎么办|怎么|怎麼|什么|什麼|如何|哪里|哪个|哪些|是否|是不是|能不能|要不要|我们|应该|可以|需要"
    "|[吗呢吧的了]|なぜ|どうして|どうやって|どこ|ですか|ますか|について"
)

# A flag is a pair of regional indicators. Skin tones, joiners and variation selectors are
# not in the pattern, so an emoji is the same with or without them.
_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}"
    "|[\u00a9\u00ae\u203c\u2049\u20e3\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf"
    "\u2934\u2935\u2b05-\u2b55\u3030\u303d\u3297\u3299"
    "\U0001f000-\U0001f1e5\U0001f200-\U0001f3fa\U0001f400-\U0001faff]"
)
# What may follow an emoji as a part of it.
EMOJI_MODIFIERS = "\ufe0e\ufe0f\u200d\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"

MAX_WORD_LENGTH = 64
MAX_PATH_LENGTH = 256
MIN_IDENTIFIER_LENGTH = 6

# Thai, kana, Han and Hangul: scripts in which a run of letters is more than one word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Combining accents, and the Hebrew and Arabic vowel points, which people also often leave out.
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]"
# Indic and Thai vowel signs are part of their word, but `re` does not count them as letters.
_WITH_VOWEL_SIGNS = "(?:[^\\W_]|[\u0900-\u0963\u0966-\u0e4e])+"
_PLAIN_LETTERS = str.maketrans("øØłŁđĐıİ", "oOlLdDiI") | {ord("œ"): "oe", ord("æ"): "ae"}
# Normalising a long run of accents takes quadratic time, so text is normalised in pieces.
_PIECE = r"(?s).{1,1000}(?:\s|\Z)|.{1000}"
# The names C++ and C# are spelled out, or both would be indexed as "c".
_LANGUAGES = {"++": "plusplus", "#": "sharp"}
# Where the words of `snake_case`, `kebab-case`, `camelCase` and `HTTPServer` meet.
_WORD_BOUNDARY = r"[_-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"


def words(text: str) -> tuple[list[str], list[str]]:
    """Return the words in order, and the extra words. Mixing the two would break up phrases."""
    ordered: list[str] = []
    joined = []
    for run in text.split():
        # Most of a text is plain words, which need none of the slow patterns.
        if run.isalpha() and run.islower() and run.isascii():
            ordered.append(run[:MAX_WORD_LENGTH])
            continue
        for parts, whole in map(split, chunks(run)):
            ordered += parts
            if whole:
                joined.append(whole)
    return ordered, joined


def chunks(text: str) -> list[str]:
    """Return the words, whole identifiers such as `cookie-flags`, and runs of unspaced script."""
    text = unaccented(text)
    if "++" in text or "C#" in text or "c#" in text:
        text = re.sub(r"\b([Cc])(\+\+|#)(?![\w+#])", _spell_out_language, text)
    word = r"[^\W_]+"
    if not text.isascii() and max(text) >= "\u0900":
        text = re.sub(f"[{_UNSPACED}]+", r" \g<0> ", text)
        if re.search("[\u0900-\u0e4e]", text):
            word = _WITH_VOWEL_SIGNS
    return re.findall(f"{word}(?:[_-]{{1,2}}{word})*", text)


@lru_cache(maxsize=20_000)
def split(chunk: str) -> tuple[tuple[str, ...], str | None]:
    """Return a chunk's words in order, and one extra word to index if there is one.

    `maxRetries` gives "max" and "retries", and the extra word "maxretries". The result is a plain
    tuple because that is the quickest to unpack, and this runs for many words of every memory.
    """
    if is_unspaced(chunk):
        return _split_unspaced(chunk)
    spaced = re.sub(_WORD_BOUNDARY, " ", chunk)
    parts = tuple(part[:MAX_WORD_LENGTH] for part in spaced.casefold().split())
    if len(parts) < 2:
        return parts, None
    return parts, "".join(parts)[:MAX_WORD_LENGTH]


def count_words(counted: Counter[str]) -> Counter[str]:
    """Turn a count of chunks into a count of their words and joined forms."""
    found: Counter[str] = Counter()
    for chunk, times in counted.items():
        parts, whole = split(chunk)
        for word in parts:
            found[word] += times
        if whole:
            found[whole] += times
    return found


def word_weights(counted: Counter[str]) -> dict[str, float]:
    """Return the weights of the words that carry meaning. Each repeat adds less than the last."""
    return {
        word: 1 + math.log(times)
        for word, times in counted.items()
        if len(word) > 1 and word not in STOP_WORDS and not word.isdigit()
    }


def identifiers(counted: Counter[str]) -> dict[str, str]:
    """Return the chunks that look like code, such as `max_retries`, keyed by their joined form."""
    found = {}
    for chunk in counted:
        _, whole = split(chunk)
        if not whole or len(whole) < MIN_IDENTIFIER_LENGTH or not chunk.isascii():
            continue
        # Words joined only by hyphens, such as "well-known", are usually prose.
        if "_" in chunk or "-" not in chunk:
            found[whole] = chunk
    return found


def paths(text: str) -> set[str]:
    """Return whatever could be a file's name or path: `src/auth.py`, `.env`, `Dockerfile`."""
    runs = text.replace("\\", "/").split()
    # The patterns are slow, and few words can pass them.
    text = " ".join([run for run in runs if "." in run or "/" in run or "file" in run])
    if not text.isascii():
        # In an unspaced script, no space separates a path from the prose around it. A path can
        # also contain such letters, so the text is read both with and without them.
        text += " " + re.sub(f"[{_UNSPACED}]+", " ", text)
    found = set()
    for token in set(re.findall(r"[\w.@+~/-]+", text)):
        token = token.rstrip(".-").removeprefix("./").strip("/")
        if re.search(r"/|\.[A-Za-z]|\wfile$", token) and len(token) <= MAX_PATH_LENGTH:
            found.add(token)
    return found


def find_emoji(text: str) -> list[str]:
    """Return the emoji in the text. A search treats them as words, but reminders do not."""
    if text.isascii():
        return []
    # The pattern is slow for each character that it is tried on, and most of them are ASCII.
    return re.findall(_EMOJI, re.sub("[\0-\x7f]+", " ", text))


def remove_emoji(text: str) -> str:
    """Return the text with a space in place of each emoji."""
    return text if text.isascii() else re.sub(_EMOJI, " ", text)


def unaccented(text: str) -> str:
    """Return the text without accents, and with letters such as "ø" in their plain form."""
    if text.isascii():
        return text
    pieces = []
    for piece in re.findall(_PIECE, text):
        bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", piece))
        pieces.append(unicodedata.normalize("NFC", bare))
    return "".join(pieces).translate(_PLAIN_LETTERS)


def is_unspaced(word: str) -> bool:
    """Return whether the word is in a script in which a run of letters is several words."""
    return word[0] >= "\u0e00" and bool(re.match(f"[{_UNSPACED}]", word))


def _spell_out_language(match: re.Match[str]) -> str:
    letter, symbol = match.groups()
    return letter + _LANGUAGES[symbol]


def _split_unspaced(chunk: str) -> tuple[tuple[str, ...], str | None]:
    """Return overlapping pairs of letters and the last letter, so each letter begins a word."""
    if len(chunk) == 1:
        return (chunk,), None
    pairs = tuple(chunk[at : at + 2] for at in range(len(chunk) - 1))
    return pairs, chunk[-1]
