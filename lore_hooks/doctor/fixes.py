"""Plan what `lore doctor --fix` changes in the shared store. Nothing here writes.

Only faults that have one right answer are fixed, and every other byte of a file stays.
"""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lore_hooks.agents import shared
from lore_hooks.doctor import contents, visibility
from lore_hooks.doctor.finding import Finding
from lore_hooks.installers.transaction import FileUpdate
from lore_hooks.memories import frontmatter, index_edits, memory, parser, pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, files, spelling, system
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

_KNOWN_KEYS = {*visibility.FRONTMATTER_KEYS, "paths", "originsessionid"}
_PATH = r"[\w.@+~/-]+"


def plan(
    project: Project, memories: Sequence[Memory], findings: Sequence[Finding]
) -> list[FileUpdate]:
    """Return the updates that fix these findings, in the order in which to write them.

    Memories come first and `MEMORY.md` last.
    """
    try:
        store = shared.writable_store(project)
    except LoreError:
        return []
    own = [one for one in memories if one.id.startswith(store.prefix)]
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(finding.file, []).append(finding)
    # Until a merge is finished, nobody knows which of a file's lines count.
    unmerged = {
        one.file
        for one in findings
        if one.problem == contents.CONFLICT_MARKERS and one.needs_action
    }
    changes = {}
    unlisted = []
    for one in own:
        found = by_file.get(one.file_path, [])
        if not found or pointers.is_index(one.key) or one.file_path in unmerged:
            continue
        # A file that cannot be read or decoded is left as it is.
        with suppress(OSError, ValueError):
            old = files.read(one.file_path)
            new = _fixed_bytes(project, old, found)
            changes[one.file_path] = FileUpdate(Path(one.file_path), old, new)
            if any(finding.problem == visibility.UNLISTED for finding in found):
                unlisted.append(_reparsed(one, new))
    # Lost memories are to be restored, and then their lines are right again.
    has_losses = any(finding.kind == "lost" for finding in findings)
    listed: set[str] = set()
    for name in reversed(pointers.index_files(store)):
        path = str(store.folder / name)
        if path in unmerged:
            continue
        with suppress(OSError, ValueError):
            index = files.read_if_present(path)
            document = Document.from_bytes(
                _fixed_bytes(project, index or b"", by_file.get(path, []))
            )
            lines = document.lines
            if not has_losses:
                lines = _without_dangling(project, store, name, lines, own, unlisted)
            listed |= pointers.listed_in(store, {name: lines})
            if name == pointers.INDEX_FILE:
                lines = lines + _pointer_lines(store, [x for x in unlisted if x.key not in listed])
            new = document.with_text("".join(line + "\n" for line in lines))
            changes[path] = FileUpdate(Path(path), index, new)
    changed = [one for one in changes.values() if one.new != (one.old or b"")]
    return [one for one in changed if _is_inside(store, one.path)]


def with_readable_frontmatter(data: bytes) -> bytes:
    """Return a memory's bytes with the frontmatter in the form that Claude Code recognises."""
    document = Document.from_bytes(data)
    # UTF-16 and UTF-32 are converted. Windows-1252 stays, because it is only a guess.
    if document.is_wide:
        document = Document.from_bytes(document.original.encode())
    # The lines include their line endings, so that each keeps its own.
    lines = encoding.split_lines(document.original)
    opening = next((at for at, line in enumerate(lines) if line.strip()), 0)
    mended = _with_closing_line(lines[opening:])
    bounds = frontmatter.bounds(mended)
    if bounds:
        _, closing = bounds
        mended[1:closing] = _with_lowercase_keys(mended[1:closing])
        lines = mended
    return document.encode("".join(lines))


def _is_inside(store: Store, path: Path) -> bool:
    return dirs.is_inside(os.path.realpath(path), os.path.realpath(store.folder))


def _fixed_bytes(project: Project, data: bytes, findings: list[Finding]) -> bytes:
    """Return a file's bytes with the frontmatter and moved paths of these findings fixed."""
    if any(finding.problem == visibility.BAD_FRONTMATTER for finding in findings):
        data = with_readable_frontmatter(data)
    moves = dict(finding.move for finding in findings if finding.move)
    if moves:
        data = _with_new_paths(data, moves, project.layout.top)
    return data


def _reparsed(one: Memory, data: bytes) -> Memory:
    """Return the memory with the name and description that its fixed bytes give it."""
    parsed = parser.parse(one.key, encoding.decode(data))
    if not parsed:
        return one
    return one._replace(name=parsed.name, description=parsed.description)


def _without_dangling(
    project: Project,
    store: Store,
    name: str,
    lines: list[str],
    own: list[Memory],
    unlisted: list[Memory],
) -> list[str]:
    """Return an index's lines with each dangling pointer corrected or removed.

    A pointer stays as it is if it may mean a file of the repository, or several memories.
    """
    lines = list(lines)
    folder = (store.folder / name).parent
    gone = set()
    # Go backwards, so that a corrected link does not shift the next.
    for link in reversed(visibility.dangling_pointers(store, name, lines, own)):
        written = posixpath.relpath(f"/{link.key}", f"/{pointers.folder_of(name)}")
        if os.path.exists(project.top / spelling.to_path(f"{written}.md")):
            continue  # It means a file of the repository.
        line = lines[link.line]
        meant = memory.matching(unlisted, link.key.rpartition("/")[2])
        if len(meant) == 1:
            corrected = index_edits.pointer_line(link.title, _file_name(folder, meant[0]), None)
            lines[link.line] = line[: link.start] + corrected.removeprefix("- ") + line[link.end :]
        elif not meant:
            gone.add(link.key)
    if not gone:
        return lines
    return index_edits.without_pointer(lines, gone, pointers.folder_of(name))


def _pointer_lines(store: Store, unlisted: list[Memory]) -> list[str]:
    """Return the pointers to add. One to an index covers all that the index leads to."""
    reach = {}
    for one in unlisted:
        name = system.relative(one.file_path, store.folder)
        reach[one.key] = pointers.listed_in(store, pointers.index_files(store, name))
    covered: set[str] = set()
    lines = {}
    for one in sorted(unlisted, key=lambda one: (-len(reach[one.key]), one.key)):
        if one.key not in covered:
            covered |= reach[one.key]
            file_name = _file_name(store.folder, one)
            lines[one.key] = index_edits.pointer_line(one.name, file_name, one.description)
    return [lines[key] for key in sorted(lines)]


def _file_name(folder: Path, one: Memory) -> str:
    return spelling.to_text(system.with_slashes(os.path.relpath(one.file_path, folder)))


def _with_closing_line(lines: list[str]) -> list[str]:
    """Add the closing `---` if known keys run up to a blank line, and prose follows it."""
    if not lines or lines[0].rstrip() != "---" or frontmatter.bounds(lines, len(lines)):
        return lines
    end = next((at for at, line in enumerate(lines) if not line.strip()), 0)
    outer = [line for line in lines[1:end] if not line[0].isspace()]
    keys = [entry.key for entry in frontmatter.entries(outer)]
    if not keys or len(keys) < len(outer) or not _KNOWN_KEYS.issuperset(keys):
        return lines
    following = next((line for line in lines[end:] if line.strip()), "")
    if following[:1].isspace() or frontmatter.entries([following]):
        return lines
    line_end = lines[0][len(lines[0].rstrip("\r\n")) :]
    return [*lines[:end], f"---{line_end}", *lines[end:]]


def _with_lowercase_keys(head: list[str]) -> list[str]:
    """Return the frontmatter's lines with keys such as `Name` in lower case."""
    entries = frontmatter.entries(head)
    keys = [entry.key for entry in entries]
    lines = list(head)
    for entry in entries:
        # Of `Name` and `name`, only the author knows which is meant.
        if entry.key in visibility.FRONTMATTER_KEYS and keys.count(entry.key) == 1:
            line = lines[entry.start]
            lines[entry.start] = re.sub(r"\w+", entry.key, line, count=1)
    return lines


def _with_new_paths(data: bytes, moves: Mapping[str, str], top: str) -> bytes:
    """Return a memory's bytes with each moved path replaced.

    Only whole paths change, so `old.py.bak` and a URL that ends in `old.py` stay.
    """
    document = Document.from_bytes(data)
    # A name with a space or a quote in it could break a command, or the frontmatter.
    moves = {old: new for old, new in moves.items() if re.fullmatch(_PATH, new)}

    def moved(match: re.Match[str]) -> str:
        written = match[0].rstrip(".-")
        path = written.removeprefix(system.with_slashes(f"{top}/")).removeprefix("./")
        before = match.string[max(match.start() - 6, 0) : match.start()]
        # `v1.0:src/old.py` is the file as it was then, and a memory's name is no path.
        if path not in moves or before.endswith((":", "\\", "name: ")):
            return match[0]
        return written.removesuffix(path) + moves[path] + match[0][len(written) :]

    return document.encode(re.sub(_PATH, moved, document.original))
