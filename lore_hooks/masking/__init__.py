"""Find and mask secrets: providers' keys, private keys, passwords and tokens.

The work is linear in the length of the text. A pattern is compiled only once the text holds a
fragment that it needs, because compiling costs far more than masking a line.

The patterns are lore's own, because those of detect-secrets matched 11 of lore's 192 examples.
"""

import re
from collections.abc import Iterator

from lore_hooks.masking import logins, private_keys, provider_keys
from lore_hooks.masking.matches import ELLIPSIS, Secret, compiled, looks_like_words
from lore_hooks.util import encoding

MASK_OPENING = "[lore masked:"

# What is left of a key when the line was shortened in the middle of it.
_CUT_KEY = r"[\w.+/=~-]{4,150}(?=…)"
_SHORTEST_KEY = 15
# A prefix of this length means a key even in the middle of a word.
_LONG_PREFIX = 6
_PREFIXES = [(prefix, shape) for shape in provider_keys.PREFIXED for prefix in shape.fragments]


def mask(text: str) -> str:
    """Return the text with each secret replaced by `[lore masked: KIND]`."""
    pieces = []
    position = 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], f"{MASK_OPENING} {secret.kind}]"]
        position = secret.end
    return "".join(pieces) + text[position:]


def replace_masks(masked: str, replacement: str) -> str:
    """Return the text with `replacement` in place of each marker that `mask` wrote."""
    return re.sub(r"\[lore masked: [^\[\]]*\]", replacement, masked)


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in the text in order, with overlapping ones merged."""
    found: list[Secret] = []
    for secret in sorted(_matches(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = Secret(found[-1].start, max(found[-1].end, secret.end), found[-1].kind)
        else:
            found.append(secret)
    return found


def find_in_file(name: str, data: bytes) -> Secret | None:
    """Return a secret in a file's name, text or raw bytes, if there is one.

    Two programs may have written to the file in different encodings. Decoding garbles one of the
    parts, but whoever gets the file can still read it.
    """
    raw = data.decode("ascii", "replace")
    # Without its NULs, UTF-16 or UTF-32 is readable at any offset and in either byte order.
    for text in dict.fromkeys([name, encoding.decode_lossy(data), raw, raw.replace("\0", "")]):
        if secrets := find_secrets(text):
            return secrets[0]
    return None


def _matches(text: str) -> Iterator[Secret]:
    """Yield what every finder reports, overlaps included.

    If two secrets start at the same place, the one that is yielded first decides the kind.
    """
    yield from _private_keys(text)
    yield from _prefixed_keys(text)
    yield from _other_keys(text)
    yield from _logins(text)


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE" in text or "Private-Lines" in text:
        yield from private_keys.find_keys(text)


def _prefixed_keys(text: str) -> Iterator[Secret]:
    # Hundreds of prefixes are looked for, so first drop the words that cannot hold a key.
    words = {word for word in text.split() if len(word) >= _SHORTEST_KEY or ELLIPSIS in word}
    if not words:
        return
    candidates = " ".join(words)
    for prefix, shape in _PREFIXES:
        if prefix in candidates:
            yield from _keys_with_prefix(text, prefix, shape)


def _keys_with_prefix(text: str, prefix: str, shape: provider_keys.Shape) -> Iterator[Secret]:
    """Yield the keys of one shape that start with `prefix`, including ones that were cut short."""
    # Too many ordinary words start with "pat" or "SK" for a part of a key to be told from them.
    may_be_cut = ELLIPSIS in text and (len(prefix) > 3 or not prefix.isalpha())
    start = text.find(prefix)
    while start != -1:
        position = start + len(prefix)
        if len(prefix) >= _LONG_PREFIX or _starts_word(text, start):
            rest = compiled(shape.pattern).match(text, position)
            if may_be_cut and not rest:
                rest = compiled(_CUT_KEY).match(text, position)
            if rest:
                # Move past a match of plain words too, so that no text is read twice.
                position = rest.end()
                if not looks_like_words(rest[0]):
                    yield Secret(start, position, shape.kind)
        start = text.find(prefix, position)


def _starts_word(text: str, start: int) -> bool:
    """Return whether a word begins at `start`, which includes just after an escape sequence."""
    before = text[max(start - 6, 0) : start]
    if not before[-1:].isalnum() or not before[-1].isascii():
        return True
    escape = r"(?:\\[nrt]|%[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\[[0-9;]{0,4}m)\Z"
    return compiled(escape).search(before) is not None


def _other_keys(text: str) -> Iterator[Secret]:
    for shape in provider_keys.OTHERS:
        for fragment in shape.fragments:
            if fragment in text:
                for match in compiled(shape.pattern).finditer(text):
                    if match[1] and not looks_like_words(match[1]):
                        yield Secret(*match.span(1), shape.kind)
                break


def _logins(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    if "://" in text or ":\\/" in text:
        yield from logins.url_passwords(text)
    if "curl" in text:
        yield from logins.curl_logins(text)
    if "authorization" in lowered:
        yield from logins.authorization_headers(text)
    if "bearer" in lowered:
        yield from logins.bearer_tokens(text)
