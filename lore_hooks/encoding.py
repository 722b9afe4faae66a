"""Turn files into text however they were saved, and back without disturbing a byte."""

import codecs
import re
from typing import NamedTuple

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    # Byte by byte, so one line pasted from an old editor does not garble the UTF-8 around it.
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def _detect(data: bytes) -> tuple[bytes, str]:
    for mark, codec in _MARKS.items():
        if data.startswith(mark):
            return mark, codec
    # UTF-16 without a mark: every other byte of the leading ASCII is zero.
    if re.match(rb"(?:[\t\n\r -~]\0){3}", data):
        return b"", "utf-16-le"
    if re.match(rb"(?:\0[\t\n\r -~]){3}", data):
        return b"", "utf-16-be"
    return b"", "utf-8"


def decode(data: bytes) -> str:
    """The text with `\\n` line ends. Raises ValueError for a binary file."""
    mark, codec = _detect(data)
    text = data[len(mark) :].decode(codec, "windows-1252" if codec == "utf-8" else "replace")
    if "\0" in text:
        raise ValueError("binary, not text")
    return with_newlines(text).lstrip("\ufeff").removesuffix("\x1a")


def with_newlines(text: str) -> str:
    # A CRLF file that was converted to CRLF again ends its lines in two returns.
    return re.sub(r"\r\r?\n|\r", "\n", text)


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+", text)


class Document(NamedTuple):
    """A file opened for editing: what is not edited is written back as it was."""

    original: str
    mark: bytes
    codec: str

    @classmethod
    def of(cls, data: bytes) -> "Document":
        mark, codec = _detect(data)
        return cls(data[len(mark) :].decode(codec, _lossless(codec)), mark, codec)

    @property
    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in split_lines(self.original)]

    @property
    def text(self) -> str:
        """With every line ending in `\\n`."""
        return "".join(line + "\n" for line in self.lines)

    def with_text(self, text: str) -> bytes:
        """The file with this text. Kept lines get their own ends back, and new ones the first's."""
        old = split_lines(self.original)
        ends: dict[str, list[str]] = {}
        for line in reversed(old):
            bare = line.rstrip("\r\n")
            ends.setdefault(bare, []).append(line[len(bare) :])
        usual = (old and old[0][len(old[0].rstrip("\r\n")) :]) or "\n"
        pieces = []
        for line in text.removesuffix("\n").split("\n") if text else []:
            pieces += [line, (ends[line].pop() if ends.get(line) else "") or usual]
        if old and not old[-1].endswith(("\r", "\n")):
            del pieces[-1:]
        return self.mark + "".join(pieces).encode(self.codec, _lossless(self.codec))


def _lossless(codec: str) -> str:
    return "surrogateescape" if codec == "utf-8" else "surrogatepass"
