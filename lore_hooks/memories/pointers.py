"""`MEMORY.md`: lines that point to memories, and whatever else people put there."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.memories.store import Store
from lore_hooks.util import encoding, files

INDEX_FILE = "MEMORY.md"
# What Claude Code loads of it.
MAX_LINES = 200
MAX_BYTES = 25_000

_BULLET = r"\s*(?:[-*+|]|\d+[.)])"
_TITLE = r"\[(?P<title>(?:[^\[\]\\]|\\.|\[[^\[\]]*\]){0,500})\]"
# A link that leaves the store, or is a URL, points to no memory.
_NOT_OUTSIDE = r"(?!\w+://|\.\./|[/~])"
_TARGET = r"(?P<link>(?:[^()<>]|\([^()]*\)){1,300}?\.(?i:md))"
_FRAGMENT = r"(?:#[^()]*)?"
_WIKI_LINK = r"\[\[(?P<wiki>[^\[\]|]+)\]\]"
_LINK = rf"{_TITLE}\(<?{_NOT_OUTSIDE}{_TARGET}{_FRAGMENT}>?\)|{_WIKI_LINK}"
# Without a link, `docs/a.md` and `README.md` are far more likely the repository's files.
_BARE = r"`?(?P<bare>[a-z0-9][\w.-]*\.md)`?(?=[*_]*(?:\s+[-—–|]|:|\s*$))"
_LINE_START = rf"(?:{_BULLET}\s+|\s*(?=\[))"
# An emoji, or the asterisks of bold text.
_DECORATION = r"(?:[^\w\s\[`]{1,4}\s?)?"
_SEPARATOR = r"[*_]*\s*[-—–:|]*\s*"
_POINTER = re.compile(f"{_LINE_START}{_DECORATION}(?:{_LINK}|{_BARE}){_SEPARATOR}")
_LETTER_OR_DIGIT = r"[^\W_]"


# What may stand between the links of one line, and before the first: a bullet, then `Tooling:`.
BREAKS = "·•,;|/+&"
_LABEL = r"[\W\d_]*(?:[^\W\d_][^:]*:[\W_]*)?"
_MAX_LABEL = 60
_SUMMARY_START = r"[*_]*(?::| [-—–] )"


class Wording(NamedTuple):
    title: str
    summary: str


class Link(NamedTuple):
    """A link to a memory, anywhere in a line, and the columns `start:end` that it takes up."""

    key: str
    title: str
    line: int
    start: int
    end: int
    is_wiki: bool


class Item(NamedTuple):
    """One of several links on a line, and the words that belong to it."""

    link: Link
    summary: str


class Pointer(NamedTuple):
    """A pointer on the lines `start:end`. `key` is its file's path in the store, without `.md`."""

    key: str
    title: str
    summary: str
    start: int
    end: int
    # The first line up to where the summary begins.
    opening: str


def is_index(key: str) -> bool:
    return key == "MEMORY"


def is_index_of_any_folder(key: str) -> bool:
    """A subfolder's index is no note either, but only the top one lists the store."""
    return is_index(key.rpartition("/")[2])


def index_path(store: Store) -> str:
    return str(store.folder / INDEX_FILE)


def read_lines(path: str) -> list[str]:
    """An index's lines, or none if it cannot be read, which the scan has reported."""
    try:
        # As an edit opens it, so that both find the same pointers.
        return encoding.split_lines(encoding.Document.of(files.read(path)).printable)
    except (OSError, ValueError):
        return []


def _without_comments(lines: Sequence[str]) -> list[str]:
    """Comments are blanked out, so that positions hold. One that is never closed is text."""
    text = "\n".join(line.rstrip("\r\n") for line in lines)
    closed, comment_end, rest = text.rpartition("-->")
    blanked = re.sub(r"(?ms)^[ \t]*<!--.*?-->", _as_spaces, closed + comment_end)
    return (blanked + rest).split("\n")


def _as_spaces(match: re.Match[str]) -> str:
    return re.sub(".", " ", match[0])


def links(lines: Sequence[str]) -> list[Link]:
    found = []
    for at, line in enumerate(_without_comments(lines)):
        if "[" not in line:
            continue
        for match in re.finditer(_LINK, line):
            title = match["title"] or match["wiki"] or ""
            is_wiki = bool(match["wiki"])
            found.append(Link(_key(match), title, at, match.start(), match.end(), is_wiki))
    return found


def listed(lines: Sequence[str]) -> set[str]:
    """What the index tells Claude Code of: paths without `.md`, and names in `[[links]]`."""
    return {link.key for link in links(lines)} | {pointer.key for pointer in find(lines)}


def find(lines: Sequence[str]) -> list[Pointer]:
    visible = _without_comments(lines)
    found = []
    for start, line in enumerate(visible):
        match = _POINTER.match(line)
        if match:
            end = start + 1
            depth = _depth(line)
            while end < len(visible) and _continues(visible[end], depth):
                end += 1
            summary = " ".join([line[match.end() :], *visible[start + 1 : end]])
            title = re.sub(r"\\(.)", r"\1", match["title"] or "")
            summary = " ".join(summary.split()).rstrip("| ")
            opening = lines[start][: match.end()]
            found.append(Pointer(_key(match), title, summary, start, end, opening))
    return found


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _continues(line: str, depth: int) -> bool:
    """Whether this is the wrapped rest of the pointer above, which is indented by `depth`."""
    if _depth(line) <= depth or not line.strip():
        return False
    return not re.match(_BULLET + r"\s|\s*\[", line)


def wordings(lines: Sequence[str]) -> dict[str, Wording]:
    """What the index says of each memory. Its first mention counts."""
    found: dict[str, Wording] = {}
    shared_lines = listings(lines)
    for pointer in find(lines):
        if pointer.start not in shared_lines:
            found.setdefault(pointer.key, Wording(pointer.title, pointer.summary))
    for items in shared_lines.values():
        for item in items:
            found.setdefault(item.link.key, Wording(item.link.title, item.summary))
    return found


def listings(lines: Sequence[str]) -> dict[int, list[Item]]:
    """The lines that list several memories, with the words that belong to each."""
    visible = _without_comments(lines)
    by_line: dict[int, list[Link]] = {}
    for link in links(lines):
        by_line.setdefault(link.line, []).append(link)
    found = {}
    for at, group in by_line.items():
        line = visible[at]
        if len(group) < 2 or not re.fullmatch(_LABEL, line[: group[0].start][:_MAX_LABEL]):
            continue
        ends = [link.start for link in group[1:]] + [len(line)]
        line = line.replace("\N{NO-BREAK SPACE}", " ")
        gaps = [line[link.end : end] for link, end in zip(group, ends, strict=True)]
        all_described = all(re.match(_SUMMARY_START, gap) for gap in gaps)
        if not all_described and not all(_is_break(gap) for gap in gaps[:-1]):
            continue  # A sentence that mentions other memories.
        summaries = [gap.strip(BREAKS + " \t*_-—–:") for gap in gaps]
        if not any(summaries[:-1]):
            summaries[-1] = ""  # Words after the last link alone are about them all.
        pairs = zip(group, summaries, strict=True)
        found[at] = [Item(link, summary) for link, summary in pairs]
    return found


def _is_break(gap: str) -> bool:
    """Whether the text between two links ends one item of a list."""
    bare = gap.strip(" \t*_")
    return not bare or bare[-1] in BREAKS


def _key(match: re.Match[str]) -> str:
    target = match["link"] or match["wiki"] or match["bare"]
    if "%" in target:
        from urllib.parse import unquote

        target = unquote(target)
    return re.sub(r"(?i)\.md$", "", posixpath.normpath(target.strip()))


def own_facts(lines: Sequence[str]) -> dict[int, str]:
    """The lines that are not pointers, headings, rules or comments, by position."""
    visible = _without_comments(lines)
    pointer_starts = set()
    pointer_lines: set[int] = set()
    for pointer in find(lines):
        pointer_starts.add(pointer.start)
        pointer_lines.update(range(pointer.start, pointer.end))
    for at in listings(lines):
        # A line with only a label and links, such as `Tooling: [A](a.md), [B](b.md)`, is no fact.
        after_label = re.sub(_LINK, "", visible[at]).partition(":")[2]
        if not re.search(_LETTER_OR_DIGIT, after_label):
            pointer_lines.add(at)
    facts = {}
    for at, line in enumerate(visible):
        if at in pointer_lines or not re.search(_LETTER_OR_DIGIT, line):
            continue
        if not _is_heading(visible, at, pointer_starts):
            facts[at] = line
    return facts


def _is_heading(lines: Sequence[str], at: int, pointer_starts: set[int]) -> bool:
    line = lines[at]
    if re.match(r"\s*#+(\s|$)", line):
        return True
    below = ""
    if at + 1 < len(lines):
        below = lines[at + 1].strip()
    is_underlined = re.fullmatch(r"={3,}|-{3,}", below)
    if is_underlined and not re.match(_BULLET + r"\s", line):
        return True
    is_table_header = re.fullmatch(r"\|[-:| ]+", below)
    if is_table_header:
        return True
    # A bold line is a heading only above pointers. Elsewhere it is a fact that matters.
    if not re.fullmatch(r"\*\*[^*]+\*\*:?", line.strip()):
        return False
    if below:
        return at + 1 in pointer_starts
    return at + 2 in pointer_starts


def loaded_lines(lines: Sequence[str]) -> int:
    """How many of the lines reach Claude Code's prompt."""
    size = 0
    for at, line in enumerate(lines[:MAX_LINES]):
        size += len(line.encode("utf-8", "replace"))
        if size > MAX_BYTES:
            return at
    return min(len(lines), MAX_LINES)
