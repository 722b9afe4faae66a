"""Find and hide keys and tokens of the well-known shapes.

All of it is linear in the text. A pattern is compiled only once the text holds a fragment that
it needs, because compiling costs far more than masking a line. For the same reason, the
finders of private keys and of logins are imported only for a text that may hold one.
"""

import re
from collections.abc import Iterator

from lore_hooks.masking import logins, private_keys, provider_keys
from lore_hooks.masking.matches import ELLIPSIS, Secret, compiled, looks_like_words
from lore_hooks.util import encoding

MASK_OPENING = "[lore masked:"


_CUT_KEY = r"[\w.+/=~-]{4,150}(?=…)"
_SHORTEST_KEY = 15
# A prefix of this length means a key even in the middle of a word.
_LONG_PREFIX = 6


def _starts_word(text: str, start: int) -> bool:
    before = text[max(start - 6, 0) : start]
    if not before[-1:].isalnum() or not before[-1].isascii():
        return True
    escape = r"(?:\\[nrt]|%[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\[[0-9;]{0,4}m)\Z"
    return compiled(escape).search(before) is not None


def _keys_with_prefix(text: str, prefix: str, shape: provider_keys.Shape) -> Iterator[Secret]:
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


def _prefixed_keys(text: str) -> Iterator[Secret]:
    # Hundreds of prefixes are looked for, so first drop the words that cannot hold a key.
    words = {word for word in text.split() if len(word) >= _SHORTEST_KEY or ELLIPSIS in word}
    if not words:
        return
    candidates = " ".join(words)
    for shape in provider_keys.PREFIXED:
        for prefix in shape.fragments:
            if prefix in candidates:
                yield from _keys_with_prefix(text, prefix, shape)


def _other_keys(text: str) -> Iterator[Secret]:
    for shape in provider_keys.OTHERS:
        for fragment in shape.fragments:
            if fragment in text:
                for match in compiled(shape.pattern).finditer(text):
                    if match[1] and not looks_like_words(match[1]):
                        yield Secret(*match.span(1), shape.kind)
                break


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE" in text or "Private-Lines" in text:
        yield from private_keys.find_keys(text)


def _logins(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    has_url = "://" in text or ":\\/" in text
    has_curl = "curl" in text
    has_header = "authorization" in lowered
    has_bearer = "bearer" in lowered
    if not (has_url or has_curl or has_header or has_bearer):
        return
    if has_url:
        yield from logins.url_passwords(text)
    if has_curl:
        yield from logins.curl_logins(text)
    if has_header:
        yield from logins.authorization_headers(text)
    if has_bearer:
        yield from logins.bearer_tokens(text)


def _matches(text: str) -> Iterator[Secret]:
    """If two secrets start at one place, the one that is found first gives the kind."""
    yield from _private_keys(text)
    yield from _prefixed_keys(text)
    yield from _other_keys(text)
    yield from _logins(text)


def find_secrets(text: str) -> list[Secret]:
    """The secrets in order, with overlapping ones merged."""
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
    # Without its zeros, UTF-16 or UTF-32 is readable at any offset and in either byte order.
    for text in dict.fromkeys([name, encoding.decode_lossy(data), raw, raw.replace("\0", "")]):
        if secrets := find_secrets(text):
            return secrets[0]
    return None


def mask(text: str) -> str:
    pieces = []
    position = 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], f"{MASK_OPENING} {secret.kind}]"]
        position = secret.end
    return "".join(pieces) + text[position:]


def replace_masks(masked: str, replacement: str) -> str:
    return re.sub(r"\[lore masked: [^\[\]]*\]", replacement, masked)
