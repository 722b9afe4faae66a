"""Parse `MEMORY.md` and the other indexes that it leads to.

A pointer is a list item that starts with a link to a memory, usually followed by a summary. A
listing is one line that names several memories. Any other prose is a fact of the index's own. A
`folder` argument is the index's folder within the store, to which its links are relative.
"""

import os
import posixpath
import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from lore_hooks import masking
from lore_hooks.memories import frontmatter
from lore_hooks.memories.store import Store, is_trash
from lore_hooks.util import dirs, encoding, files, spelling

INDEX_FILE = "MEMORY.md"
# Claude Code loads only this much of the index.
MAX_LINES = 200
MAX_CHARACTERS = 25_000
LIMITS = f"{MAX_LINES} lines or {MAX_CHARACTERS:,} characters"
# A memory whose pointer lies further down goes by its own description.
MAX_WORDING_LINES = 5_000

# Only a comment that starts its line can go on over several.
_CODE_OR_COMMENT = (
    r"(?ms)(?P<code>^```.*?(?:^```|\Z)|`[^`\n]*`)|^[ \t]*<!--.*?(?:-->|\Z)|<!--[^\n]*?(?:-->|$)"
)
_COMMENT_MARK = "\0"
# A `[[reference]]` with no word before it on its line, or two on one line.
_REFERENCE_POINTERS = rb"(?m)^[^a-z\n\[]*\[\[|\]\][^\]\n]*\[\["
_INDEX_NAME = r"(?i:(?<![a-z])(?:index|hub|toc)(?![a-z]))|^MEMORY"

_BULLET = r"\s*(?:[-*+|]|\d+[.)])"
_TITLE = r"\[(?P<title>(?:[^\[\]\\]|\\.|\[[^\[\]]*\]){0,500})\]"
# An absolute path or a URL points to no memory.
_NOT_OUTSIDE = r"(?!\w+://|[/~])"
_TARGET = r"(?P<link>(?:[^()<>]|\([^()]*\)){1,300}?\.(?i:md))"
_FRAGMENT = r"(?:#[^()]*)?"
_REFERENCE = r"\[\[(?P<reference>[^\[\]|]+)\]\]"
_LINK = rf"{_TITLE}\(<?{_NOT_OUTSIDE}{_TARGET}{_FRAGMENT}>?\)|{_REFERENCE}"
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
    """The title and summary that an index gives a memory."""

    title: str
    summary: str


class Link(NamedTuple):
    """A Markdown link or a `[[reference]]` to a memory, in the columns `start:end` of a line."""

    key: str
    title: str
    line: int
    start: int
    end: int
    is_reference: bool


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
    """Return whether the key is that of the store's top-level index."""
    return key == "MEMORY"


def is_index_of_any_folder(key: str) -> bool:
    """Return whether the key is that of a `MEMORY.md`, at the top or in a subfolder."""
    return is_index(key.rpartition("/")[2])


def index_path(store: Store) -> str:
    return str(store.folder / INDEX_FILE)


def read_lines(path: str) -> list[str]:
    """Return an index's lines, or `[]` if it is unreadable, which the scan has reported."""
    try:
        # Decode it as an edit does, so that both find the same pointers.
        return encoding.split_lines(encoding.Document.from_bytes(files.read(path)).printable)
    except (OSError, ValueError):
        return []


def find_pointers(lines: Sequence[str], folder: str = "") -> list[Pointer]:
    """Return the index's pointers, each with the lines that continue it."""
    visible = _without_comments(lines)
    found = []
    for start, line in enumerate(visible):
        match = _POINTER.match(line)
        if match and (key := _key(match, folder)):
            end = start + 1
            depth = _depth(line)
            while end < len(visible) and _continues(visible[end], depth):
                end += 1
            summary = " ".join([line[match.end() :], *visible[start + 1 : end]])
            title = re.sub(r"\\(.)", r"\1", match["title"] or "")
            summary = " ".join(summary.split()).rstrip("| ")
            opening = lines[start][: match.end()]
            found.append(Pointer(key, title, summary, start, end, opening))
    return found


def find_links(lines: Sequence[str], folder: str = "") -> list[Link]:
    """Return the Markdown links and `[[references]]` whose targets are inside the store."""
    found = []
    for at, line in enumerate(_without_comments(lines)):
        if "[" not in line:
            continue
        for match in re.finditer(_LINK, line):
            title = match["title"] or match["reference"] or ""
            is_reference = bool(match["reference"])
            if key := _key(match, folder):
                found.append(Link(key, title, at, match.start(), match.end(), is_reference))
    return found


def listed_keys(lines: Sequence[str], folder: str = "") -> set[str]:
    """Return what the index mentions: paths without `.md`, and the names in `[[references]]`."""
    return {link.key for link in find_links(lines, folder)} | {
        one.key for one in find_pointers(lines, folder)
    }


def listings(lines: Sequence[str], folder: str = "") -> dict[int, list[Item]]:
    """Return the items of each line that lists several memories, by line number."""
    visible = _without_comments(lines)
    by_line: dict[int, list[Link]] = {}
    for link in find_links(lines, folder):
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


def wordings(lines: Sequence[str], folder: str = "") -> dict[str, Wording]:
    """Return the title and summary of each memory, by key. The first mention counts."""
    found: dict[str, Wording] = {}
    shared_lines = listings(lines, folder)
    for pointer in find_pointers(lines, folder):
        if pointer.start not in shared_lines:
            found.setdefault(pointer.key, Wording(pointer.title, pointer.summary))
    for items in shared_lines.values():
        for item in items:
            found.setdefault(item.link.key, Wording(item.link.title, item.summary))
    return found


def wordings_in(store: Store, name: str, source: str) -> dict[str, Wording]:
    """Return what a file says of each memory, by its key in the store, if the file is an index."""
    if not _is_named_like_an_index(name) and not _may_hold_pointers(source.encode()):
        return {}
    lines = read_lines(os.path.join(store.folder, name))[:MAX_WORDING_LINES]
    if not _is_an_index(store, name, lines):
        return {}
    # Mask the whole text at once, because a private key spans several lines.
    found = wordings(masking.mask("".join(lines)).split("\n"), folder_of(name))
    return {key_in_store(store, name, key): wording for key, wording in reversed(found.items())}


def own_facts(lines: Sequence[str]) -> dict[int, str]:
    """Return the lines that are not pointers, headings, rules or comments, by line number."""
    visible = _without_comments(lines)
    pointer_starts, pointer_lines = _pointer_lines(lines, visible)
    facts = {}
    for at, line in enumerate(visible):
        if at in pointer_lines or not re.search(_LETTER_OR_DIGIT, line):
            continue
        if not _is_heading(visible, at, pointer_starts):
            facts[at] = line
    return facts


def without_pointers(lines: Sequence[str]) -> list[str]:
    """Return the lines, with empty ones in place of the pointers and comments."""
    visible = _without_comments(lines)
    _, pointer_lines = _pointer_lines(lines, visible)
    return ["" if at in pointer_lines else line.rstrip() for at, line in enumerate(visible)]


def loaded_lines(lines: Sequence[str]) -> int:
    """Return how many of the lines Claude Code loads before it cuts the index off."""
    text = "\n".join(line.removesuffix("\n") for line in lines)
    marked = re.sub(_CODE_OR_COMMENT, _mark_comment, text).split("\n")
    count = 0
    units = 0
    for at in range(_body_start(lines), len(lines)):
        line = marked[at].replace(_COMMENT_MARK, "")
        if not line.strip() and (not count or _COMMENT_MARK in marked[at]):
            continue
        count += 1
        # JavaScript measures a string in UTF-16 units, so most emoji count twice.
        units += len(line.encode("utf-16-le", "surrogatepass")) // 2
        if line.strip() and (count > MAX_LINES or units > MAX_CHARACTERS):
            return at
        units += len("\n")
    return len(lines)


def index_files(store: Store, start: str = INDEX_FILE) -> dict[str, list[str]]:
    """Return the lines of `MEMORY.md` and of each index that it leads to, by name in the store.

    `MEMORY.md` comes first, even if it is missing. From another `start` that is no index, the
    result is empty. An index's links are relative to `folder_of(name)`.
    """
    found: dict[str, list[str]] = {}
    pending = deque([start])
    seen_files = set()
    boundary = os.path.realpath(store.folder)
    while pending:
        name = pending.popleft()
        path = os.path.join(store.folder, name)
        is_outside = store.confined and not dirs.is_inside(os.path.realpath(path), boundary)
        if name != INDEX_FILE and is_outside:
            continue
        if not _is_named_like_an_index(name) and not _may_hold_pointers(_bytes_of(path)):
            continue
        real = os.path.realpath(path)
        if real in seen_files:
            continue
        seen_files.add(real)
        lines = [] if is_outside else read_lines(path)
        if not _is_an_index(store, name, lines):
            continue
        found[name] = lines
        for key in sorted(listed_keys(lines, folder_of(name))):
            if linked := linked_file(store, name, key):
                pending.append(linked)
    return found


def folder_of(name: str) -> str:
    """Return an index's folder within the store, for use as a `folder` argument."""
    return spelling.to_text(posixpath.dirname(name))


def linked_file(store: Store, index_name: str, key: str) -> str | None:
    """Return the name in the store of the file that a link in an index leads to, if it exists."""
    # Agents also write links in a subfolder's index as if from the top of the store.
    for one in dict.fromkeys([key, key.removeprefix(f"{folder_of(index_name)}/")]):
        for extension in (".md", ".MD"):
            name = spelling.to_path(one) + extension
            if os.path.exists(os.path.join(store.folder, name)):
                return name
    return None


def key_in_store(store: Store, index_name: str, key: str) -> str:
    """Return the key of the memory that a link in an index means."""
    name = linked_file(store, index_name, key) if folder_of(index_name) else None
    return spelling.to_text(name[: -len(".md")]) if name else key


def listed_in(store: Store, indexes: Mapping[str, Sequence[str]]) -> set[str]:
    """Return the keys and `[[references]]` in all the indexes that `index_files` returned."""
    found = set()
    for name, lines in indexes.items():
        found |= {key_in_store(store, name, key) for key in listed_keys(lines, folder_of(name))}
        found |= {link.title.strip() for link in find_links(lines) if link.is_reference}
    return found


def _pointer_lines(lines: Sequence[str], visible: Sequence[str]) -> tuple[set[int], set[int]]:
    """Return the numbers of the lines that start a pointer, and of all that only point."""
    starts = set()
    numbers: set[int] = set()
    for pointer in find_pointers(lines):
        starts.add(pointer.start)
        numbers.update(range(pointer.start, pointer.end))
    for at in listings(lines):
        # A line with only a label and links, such as `Tooling: [A](a.md), [B](b.md)`, is no fact.
        after_label = re.sub(_LINK, "", visible[at]).partition(":")[2]
        if not re.search(_LETTER_OR_DIGIT, after_label):
            numbers.add(at)
    return starts, numbers


def _without_comments(lines: Sequence[str]) -> list[str]:
    """Replace HTML comments with spaces, so that positions hold. An unclosed one stays."""
    text = "\n".join(line.rstrip("\r\n") for line in lines)
    closed, comment_end, rest = text.rpartition("-->")
    blanked = re.sub(r"(?ms)^[ \t]*<!--.*?-->", _as_spaces, closed + comment_end)
    return (blanked + rest).split("\n")


def _as_spaces(match: re.Match[str]) -> str:
    return re.sub(".", " ", match[0])


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _continues(line: str, depth: int) -> bool:
    """Return whether the line continues the pointer above, which is indented by `depth`."""
    if _depth(line) <= depth or not line.strip():
        return False
    return not re.match(_BULLET + r"\s|\s*\[", line)


def _is_break(gap: str) -> bool:
    """Return whether the text between two links ends one item of a list."""
    bare = gap.strip(" \t*_")
    return not bare or bare[-1] in BREAKS


def _key(match: re.Match[str], folder: str) -> str | None:
    """Return the target's path in the store without `.md`, or None if it leaves the store."""
    target = match["link"] or match["reference"] or match["bare"]
    if "%" in target:
        target = unquote(target)
    path = posixpath.normpath(posixpath.join(folder, target.strip()))
    if path.startswith(("../", "/")):
        return None
    return re.sub(r"(?i)\.md$", "", path)


def _is_heading(lines: Sequence[str], at: int, pointer_starts: set[int]) -> bool:
    line = lines[at]
    if re.match(r"\s*#+(\s|$)", line):
        return True
    below = lines[at + 1].strip() if at + 1 < len(lines) else ""
    is_underlined = re.fullmatch(r"={3,}|-{3,}", below)
    if is_underlined and not re.match(_BULLET + r"\s", line):
        return True
    is_table_header = re.fullmatch(r"\|[-:| ]+", below)
    if is_table_header:
        return True
    # A bold line is a heading only above pointers. Elsewhere it is a fact that matters.
    if not re.fullmatch(r"\*\*[^*]+\*\*:?", line.strip()):
        return False
    return (at + 1 if below else at + 2) in pointer_starts


def _mark_comment(match: re.Match[str]) -> str:
    """Return a mark for each line of a closed comment. Code and open comments stay as they are."""
    if match["code"] or not match[0].endswith("-->"):
        return match[0]
    return "\n".join(_COMMENT_MARK for _ in match[0].split("\n"))


def _body_start(lines: Sequence[str]) -> int:
    bounds = frontmatter.bounds(list(lines[: frontmatter.MAX_LINES]))
    return bounds[1] + 1 if bounds else 0


def _is_named_like_an_index(name: str) -> bool:
    return bool(re.search(_INDEX_NAME, posixpath.basename(name)))


def _bytes_of(path: str) -> bytes:
    try:
        return files.read(path)
    except (OSError, ValueError):
        return b""


def _may_hold_pointers(data: bytes) -> bool:
    """Return False for most memories without parsing them, because a hook has little time."""
    data = data.replace(b"\0", b"").lower()
    return b".md" in data or (b"[[" in data and bool(re.search(_REFERENCE_POINTERS, data)))


def _is_an_index(store: Store, name: str, lines: list[str]) -> bool:
    """Return whether a file is an index rather than a memory that mentions others.

    Two of three signs must agree: its name, its share of pointers, and that they lead to files.
    """
    if any(map(is_trash, name.split("/")[:-1])):
        return False
    if is_index_of_any_folder(name[: -len(".md")]):
        return True
    folder = folder_of(name)
    body = lines[_body_start(lines) :]
    entries = {pointer.start: pointer.key for pointer in find_pointers(body, folder)}
    entries |= {at: items[0].link.key for at, items in listings(body, folder).items()}
    is_named_so = _is_named_like_an_index(name)
    if not entries:
        # Its last pointer may have been forgotten, and a restore should put that back here.
        return is_named_so and not own_facts(body)
    facts = [line for at, line in own_facts(body).items() if at not in entries]
    is_mostly_pointers = sum(len(body[at]) for at in entries) > sum(map(len, facts))
    leads_to_memories = any(linked_file(store, name, key) for key in entries.values())
    return is_mostly_pointers + is_named_so + leads_to_memories >= 2
