"""Turn files into text however they were saved, and write edits back without changing other bytes.

To read, call a function that returns text with LF line ends and no byte-order mark:

    Function        Use it for                    If not Unicode     If binary
    decode          a memory or an index          Windows-1252       raises ValueError
    decode_lossy    showing or scanning anything  Windows-1252       drops the NUL bytes
    decode_config   JSON, TOML and YAML settings  bad bytes: U+FFFD  is not checked

To edit, open a `Document`, which remembers the encoding, the byte-order mark and the line ends.
Both constructors raise ValueError for a binary file. They differ only for a Windows-1252 file:

    Constructor           Use it for            New text is written in
    Document.from_bytes   a memory or an index  Windows-1252, where that can hold it
    Document.from_config  a settings file       UTF-8

"Unicode" means UTF-8, UTF-16 or UTF-32, and "binary" means that the text holds a NUL. All but
`decode_config` detect the encoding with Beautiful Soup, which takes 0.1 s to import.
"""

import codecs
import json
import logging
import re
from typing import NamedTuple

from lore_hooks.util.text import common_prefix_length

UTF_8 = "utf-8"
_WINDOWS_1252 = "windows-1252"
# Any bytes are valid Latin-1, so Beautiful Soup never goes on to believe an XML declaration or to
# ask whichever detector happens to be installed.
_LATIN_1 = "iso-8859-1"
# Beautiful Soup 4.13 decodes empty input as "b''", and no version recognises a UTF-16 file that
# holds only a byte-order mark.
_EMPTY_FILES = (b"", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_LINE_END = re.compile(r"\r\r?\n|\r|\n")


class Document(NamedTuple):
    """A file opened for editing. Whatever is not edited is written back byte for byte."""

    # The decoded text, with its own line ends.
    original: str
    bom: bytes
    codec: str

    @classmethod
    def from_bytes(cls, data: bytes) -> "Document":
        """Open a memory or an index. Raise ValueError for a binary file."""
        document = _detect_text(data)
        # An edit may convert a Windows-1252 file to UTF-8. That would garble any part that is
        # UTF-8 already, so a file with such a part is opened as Unicode.
        if document.codec == _WINDOWS_1252 and data.decode(errors="ignore").isascii():
            return document
        return document._in_unicode()

    @classmethod
    def from_config(cls, data: bytes) -> "Document":
        """Open a configuration file, whose reader would not understand new text in Windows-1252."""
        return _detect_text(data)._in_unicode()

    def _in_unicode(self) -> "Document":
        """Return a document that writes new text as Unicode and keeps the old bytes as they are."""
        if self.codec not in (_WINDOWS_1252, _LATIN_1):
            return self
        original = self.original.encode(self.codec).decode(UTF_8, "surrogateescape")
        return Document(original, self.bom, UTF_8)

    @property
    def is_wide(self) -> bool:
        """Whether it is UTF-16 or UTF-32, in which agents cannot read even ASCII."""
        return self.codec.startswith(("utf-16", "utf-32"))

    @property
    def printable(self) -> str:
        """The text for display, with LF line ends and with U+FFFD for each invalid byte."""
        return _normalize(self.original.encode(errors="surrogateescape").decode(errors="replace"))

    @property
    def lines(self) -> list[str]:
        """The lines without their ends."""
        return [line.rstrip("\r\n") for line in split_lines(self.original)]

    @property
    def text(self) -> str:
        """The text for editing, in which every line ends in LF, including the last."""
        text = normalize_newlines(self.original)
        if text and not text.endswith("\n"):
            text += "\n"
        return text

    def with_text(self, text: str) -> bytes:
        """Return the file's bytes after replacing its text.

        Unchanged lines keep their line ends, and new lines get that of the file's first line.
        """
        if text and not text.endswith("\n"):
            text += "\n"
        lacks_last_end = self.original and not self.original.endswith(("\r", "\n"))
        cr_count = self.original.count("\r")
        all_crlf = cr_count and cr_count == self.original.count("\r\n") == self.original.count("\n")
        if cr_count and not all_crlf:
            text = self._with_line_ends(text)
        else:
            # All lines end alike, so even a huge file needs no work line by line.
            if lacks_last_end:
                text = text.removesuffix("\n")
            if cr_count:
                text = text.replace("\n", "\r\n")
        return self.encode(text)

    def encode(self, text: str) -> bytes:
        """Return the text in the file's encoding, or in UTF-8 if that cannot hold all of it."""
        try:
            return self.bom + text.encode(self.codec, "surrogateescape")
        except UnicodeEncodeError:
            return text.encode(UTF_8, "surrogateescape")

    def _with_line_ends(self, text: str) -> str:
        """Return `text` with the line ends of the original, whose lines do not all end alike."""
        old_ends = _LINE_END.findall(self.original)
        usual = old_ends[0]
        old_lines = self.text.split("\n")[:-1]
        lines = text.split("\n")[:-1]
        lacks_last_end = len(old_ends) < len(old_lines)
        if lacks_last_end:
            old_ends.append(usual)
        # Only the lines between the first change and the last need looking up.
        head = common_prefix_length(old_lines, lines)
        tail = common_prefix_length(old_lines[head:][::-1], lines[head:][::-1])
        own_ends: dict[str, list[str]] = {}
        for number in reversed(range(head, len(old_lines) - tail)):
            own_ends.setdefault(old_lines[number], []).append(old_ends[number])
        ends = old_ends[:head]
        for line in lines[head : len(lines) - tail]:
            unused_ends = own_ends.get(line)
            ends.append(unused_ends.pop() if unused_ends else usual)
        ends += old_ends[len(old_ends) - tail :]
        if lacks_last_end and ends:
            ends[-1] = ""
        return "".join(map(str.__add__, lines, ends))


def decode(data: bytes) -> str:
    """Return the text of a memory or an index. Raise ValueError for a binary file."""
    return _normalize(_detect_text(data).original)


def decode_lossy(data: bytes) -> str:
    """Return the same text as `decode`, but drop a binary file's NUL bytes instead of raising."""
    # With NULs between its letters, a secret in damaged UTF-16 would not be masked.
    return _normalize(_detect(data).original.replace("\0", ""))


def decode_config(data: bytes) -> str:
    """Return the text of a configuration file, whose format allows only Unicode.

    These files are read on every run, so the encoding is detected as `json.loads` does it, without
    importing Beautiful Soup. Any byte that is not UTF-8, UTF-16 or UTF-32 becomes U+FFFD.
    """
    return _normalize(data.decode(json.detect_encoding(data), "replace"))


def detect_codec(data: bytes) -> str:
    """Return the codec that `decode` reads the bytes with. Raise ValueError for a binary file."""
    return _detect_text(data).codec


def normalize_newlines(text: str) -> str:
    """Return the text with every line end turned into LF."""
    # A CRLF file that was converted to CRLF again ends its lines in CR CR LF.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Return the lines with their ends. Unlike in `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+", text)


def _detect(data: bytes) -> Document:
    """Return the text, byte-order mark and codec that Beautiful Soup detects."""
    if data in _EMPTY_FILES:
        return Document("", b"", UTF_8)
    from bs4 import UnicodeDammit

    # It logs a warning about a file that holds only a byte-order mark.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    found = UnicodeDammit(data, user_encodings=[UTF_8, _WINDOWS_1252, _LATIN_1])
    assert found.unicode_markup is not None
    assert found.original_encoding
    bom = data[: len(data) - len(found.markup)]
    return Document(found.unicode_markup, bom, found.original_encoding)


def _detect_text(data: bytes) -> Document:
    """Return the same as `_detect`, but raise ValueError for a binary file."""
    document = _detect(data)
    if "\0" in document.original:
        raise ValueError("binary, not text, or UTF-16 that is cut short or has no byte-order mark")
    return document


def _normalize(text: str) -> str:
    """Return the text with LF line ends, and without leading byte-order marks or a final Ctrl-Z."""
    return normalize_newlines(text).lstrip("\ufeff").removesuffix("\x1a")
