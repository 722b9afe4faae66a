"""Turn files into text however they were saved, and back without disturbing a byte."""

import codecs
import json
import logging
import re
from typing import NamedTuple

UTF_8 = "utf-8"
WINDOWS_1252 = "windows-1252"
# Any bytes are valid Latin-1, so Beautiful Soup never goes on to believe an XML declaration or to
# ask whichever detector happens to be installed.
_LATIN_1 = "iso-8859-1"
# Beautiful Soup 4.13 turns no bytes into "b''", and no version knows a lone UTF-16 mark.
_EMPTY_FILES = (b"", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_LINE_END = re.compile(r"\r\r?\n|\r|\n")


def _detect(data: bytes) -> "Document":
    """Return the text, byte-order mark and codec that Beautiful Soup finds."""
    if data in _EMPTY_FILES:
        return Document("", b"", UTF_8)
    from bs4 import UnicodeDammit

    # It logs a warning about a file that holds only a byte-order mark.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    found = UnicodeDammit(data, user_encodings=[UTF_8, WINDOWS_1252, _LATIN_1])
    assert found.unicode_markup is not None
    assert found.original_encoding
    bom = data[: len(data) - len(found.markup)]
    return Document(found.unicode_markup, bom, found.original_encoding)


def _detect_text(data: bytes) -> "Document":
    document = _detect(data)
    if "\0" in document.original:
        raise ValueError("binary, not text, or UTF-16 that is cut short or has no byte-order mark")
    return document


def decode(data: bytes) -> str:
    """Return the text with `\\n` line ends. Raises ValueError for a binary file."""
    return _normalize(_detect_text(data).original)


def decode_lossy(data: bytes) -> str:
    """Return what `decode` does, but also for bytes that are not text."""
    # With zeros between its letters, a secret in damaged UTF-16 would not be masked.
    return _normalize(_detect(data).original.replace("\0", ""))


def detect_codec(data: bytes) -> str:
    """Return the codec that `decode` reads the bytes with. Raises ValueError for a binary file."""
    return _detect_text(data).codec


def decode_config(data: bytes) -> str:
    """Return the text of a configuration file, whose format allows only Unicode.

    These files are read on every run, so this uses the call that `json.loads` does and not
    Beautiful Soup. It reads UTF-8, UTF-16 and UTF-32, and any other byte becomes U+FFFD.
    """
    return _normalize(data.decode(json.detect_encoding(data), "replace"))


def _normalize(text: str) -> str:
    """Return the text with `\\n` line ends, and without a repeated mark or a closing Ctrl-Z."""
    return normalize_newlines(text).lstrip("\ufeff").removesuffix("\x1a")


def normalize_newlines(text: str) -> str:
    # A CRLF file that was converted to CRLF again ends its lines in two returns.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+", text)


class Document(NamedTuple):
    """A file opened for editing: what is not edited is written back as it was."""

    original: str
    bom: bytes
    codec: str

    @classmethod
    def from_bytes(cls, data: bytes) -> "Document":
        """Open a memory or an index. Raises ValueError for a binary file."""
        document = _detect_text(data)
        # An edit may convert Windows-1252 to UTF-8, which would garble any part that is already.
        if document.codec == WINDOWS_1252 and data.decode(errors="ignore").isascii():
            return document
        return document._in_unicode()

    @classmethod
    def from_config(cls, data: bytes) -> "Document":
        """Open a configuration file, whose reader would not understand new text in Windows-1252."""
        return _detect_text(data)._in_unicode()

    def _in_unicode(self) -> "Document":
        """Return it so that new text is written as Unicode, and old bytes stay as they are."""
        if self.codec not in (WINDOWS_1252, _LATIN_1):
            return self
        original = self.original.encode(self.codec).decode(UTF_8, "surrogateescape")
        return Document(original, self.bom, UTF_8)

    @property
    def is_wide(self) -> bool:
        """Whether it is UTF-16 or UTF-32, in which agents cannot read even ASCII."""
        return self.codec.startswith(("utf-16", "utf-32"))

    @property
    def printable(self) -> str:
        """The text with `\\n` line ends, and with U+FFFD for each byte that is no character."""
        return _normalize(self.original.encode(errors="surrogateescape").decode(errors="replace"))

    @property
    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in split_lines(self.original)]

    @property
    def text(self) -> str:
        """With every line ending in `\\n`."""
        text = normalize_newlines(self.original)
        if text and not text.endswith("\n"):
            text += "\n"
        return text

    def with_text(self, text: str) -> bytes:
        """The file with this text. Kept lines keep their ends; new ones end as the first does."""
        if text and not text.endswith("\n"):
            text += "\n"
        lacks_last_end = self.original and not self.original.endswith(("\r", "\n"))
        returns = self.original.count("\r")
        all_crlf = returns and returns == self.original.count("\r\n") == self.original.count("\n")
        if returns and not all_crlf:
            text = self._with_line_ends(text)
        else:
            # All lines end alike, so even a huge file needs no work line by line.
            if lacks_last_end:
                text = text.removesuffix("\n")
            if returns:
                text = text.replace("\n", "\r\n")
        return self.encode(text)

    def encode(self, text: str) -> bytes:
        """Return the text in the file's encoding, or in UTF-8 if that cannot hold all of it."""
        try:
            return self.bom + text.encode(self.codec, "surrogateescape")
        except UnicodeEncodeError:
            return text.encode(UTF_8, "surrogateescape")

    def _with_line_ends(self, text: str) -> str:
        old_ends = _LINE_END.findall(self.original)
        usual = old_ends[0]
        old_lines = self.text.split("\n")[:-1]
        lines = text.split("\n")[:-1]
        lacks_last_end = len(old_ends) < len(old_lines)
        if lacks_last_end:
            old_ends.append(usual)
        # Only the lines between the first change and the last need looking up.
        head = _common_prefix_length(old_lines, lines)
        tail = _common_prefix_length(old_lines[head:][::-1], lines[head:][::-1])
        own_ends: dict[str, list[str]] = {}
        for number in reversed(range(head, len(old_lines) - tail)):
            own_ends.setdefault(old_lines[number], []).append(old_ends[number])
        ends = old_ends[:head]
        for line in lines[head : len(lines) - tail]:
            unused_ends = own_ends.get(line)
            if unused_ends:
                ends.append(unused_ends.pop())
            else:
                ends.append(usual)
        ends += old_ends[len(old_ends) - tail :]
        if lacks_last_end and ends:
            ends[-1] = ""
        return "".join(map(str.__add__, lines, ends))


def _common_prefix_length(first: list[str], second: list[str]) -> int:
    """How many lines both begin with."""
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count
