"""Turn files into text however they were saved, and back without disturbing a byte."""

import codecs
import re
from typing import NamedTuple

# UTF-32 comes first: its little-endian byte-order mark (BOM) begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# How a `Document` holds a byte that is not UTF-8.
_STRAY_BYTE = "[\udc80-\udcff]"
_LINE_END = re.compile(r"\r\r?\n|\r|\n")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    # Byte by byte, so one line pasted from an old editor does not garble the UTF-8 around it.
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def _detect(data: bytes) -> tuple[bytes, str]:
    for bom, codec in _BYTE_ORDER_MARKS.items():
        if data.startswith(bom):
            return bom, codec
    # UTF-16 without a BOM: every other byte of the leading ASCII is zero.
    if re.match(rb"(?:[\t\n\r -~]\0){3}", data):
        return b"", "utf-16-le"
    if re.match(rb"(?:\0[\t\n\r -~]){3}", data):
        return b"", "utf-16-be"
    return b"", "utf-8"


def decode(data: bytes) -> str:
    """The text with `\\n` line ends. Raises ValueError for a binary file."""
    bom, codec = _detect(data)
    errors = "replace"
    if codec == "utf-8":
        errors = "windows-1252"
    text = data[len(bom) :].decode(codec, errors)
    if "\0" in text:
        raise ValueError("binary, not text")
    return with_newlines(text).lstrip("\ufeff").removesuffix("\x1a")


def without_stray_bytes(text: str) -> str:
    """A `Document`'s text as `decode` reads it. Every character keeps its position."""
    return re.sub(_STRAY_BYTE, _stray_as_windows_1252, text)


def _stray_as_windows_1252(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", "replace")


def with_newlines(text: str) -> str:
    # A CRLF file that was converted to CRLF again ends its lines in two returns.
    return re.sub(r"\r\r?\n|\r", "\n", text)


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r{0,2}\n|\r)|[^\r\n]+", text)


class Document(NamedTuple):
    """A file opened for editing: what is not edited is written back as it was."""

    original: str
    bom: bytes
    codec: str

    @classmethod
    def of(cls, data: bytes) -> "Document":
        bom, codec = _detect(data)
        return cls(data[len(bom) :].decode(codec, _lossless(codec)), bom, codec)

    @property
    def has_stray_bytes(self) -> bool:
        """Whether some of it is not UTF-8, which `decode` takes for Windows-1252."""
        return self.codec == "utf-8" and bool(re.search(_STRAY_BYTE, self.original))

    @property
    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in split_lines(self.original)]

    @property
    def text(self) -> str:
        """With every line ending in `\\n`."""
        text = self.original
        if "\r" in text:
            text = _with_newlines_quickly(text)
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
        return self.bom + text.encode(self.codec, _lossless(self.codec))

    def _with_line_ends(self, text: str) -> str:
        old_ends = _LINE_END.findall(self.original)
        usual = old_ends[0]
        old_lines = self.text.split("\n")[:-1]
        lines = text.split("\n")[:-1]
        lacks_last_end = len(old_ends) < len(old_lines)
        if lacks_last_end:
            old_ends.append(usual)
        # Only the lines between the first change and the last need looking up.
        head = _count_same(old_lines, lines)
        tail = _count_same(old_lines[head:][::-1], lines[head:][::-1])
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


def _with_newlines_quickly(text: str) -> str:
    if "\r\r" in text:
        return with_newlines(text)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _count_same(first: list[str], second: list[str]) -> int:
    """How many lines both begin with."""
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count


def _lossless(codec: str) -> str:
    """The error handler with which any bytes survive decoding and encoding."""
    if codec == "utf-8":
        return "surrogateescape"
    return "surrogatepass"


def readable(data: bytes) -> str:
    """As `decode`, but also for bytes that are not text."""
    try:
        return decode(data)
    except ValueError:
        return data.decode(errors="replace")
