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
_LINE_END = re.compile(r"\r\r?\n|\r|\n")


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
        text = self.original
        if "\r" in text:
            text = _with_newlines_quickly(text)
        if text and not text.endswith("\n"):
            text += "\n"
        return text

    def with_text(self, text: str) -> bytes:
        """The file with this text. Kept lines get their own ends back, and new ones the first's."""
        if text and not text.endswith("\n"):
            text += "\n"
        is_open = self.original and not self.original.endswith(("\r", "\n"))
        returns = self.original.count("\r")
        if returns and not returns == self.original.count("\r\n") == self.original.count("\n"):
            text = self._with_line_ends(text)
        else:
            # All lines end alike, so even a huge file needs no work line by line.
            if is_open:
                text = text.removesuffix("\n")
            if returns:
                text = text.replace("\n", "\r\n")
        return self.mark + text.encode(self.codec, _lossless(self.codec))

    def _with_line_ends(self, text: str) -> str:
        old_ends = _LINE_END.findall(self.original)
        usual = old_ends[0]
        old_lines = self.text.split("\n")[:-1]
        lines = text.split("\n")[:-1]
        is_open = len(old_ends) < len(old_lines)
        if is_open:
            old_ends.append(usual)
        # Only the lines between the first change and the last need looking up.
        head = _count_same(old_lines, lines)
        tail = _count_same(old_lines[head:][::-1], lines[head:][::-1])
        own_ends: dict[str, list[str]] = {}
        for number in reversed(range(head, len(old_lines) - tail)):
            own_ends.setdefault(old_lines[number], []).append(old_ends[number])
        ends = old_ends[:head]
        for line in lines[head : len(lines) - tail]:
            ends.append((own_ends.get(line) or [usual]).pop())
        ends += old_ends[len(old_ends) - tail :]
        if is_open and ends:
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
    return "surrogateescape" if codec == "utf-8" else "surrogatepass"
