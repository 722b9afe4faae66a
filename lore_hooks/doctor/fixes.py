"""What `lore doctor --fix` would change in the shared store. Nothing here writes."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lore_hooks.agents import shared
from lore_hooks.doctor import note_fixes, visibility
from lore_hooks.doctor.finding import Finding
from lore_hooks.edits.transaction import Change
from lore_hooks.memories import index_edits, memory, parser, pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, files, spelling, system
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError


def plan(project: Project, memories: Sequence[Memory], findings: Sequence[Finding]) -> list[Change]:
    """The index comes last."""
    try:
        store = shared.writable_store(project)
    except LoreError:
        return []
    own = [one for one in memories if one.id.startswith(store.prefix)]
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(finding.file, []).append(finding)
    notes = [one for one in own if not pointers.is_index(one.key)]
    index_path = pointers.index_path(store)
    changes = []
    unlisted = []
    for one in notes:
        found = by_file.get(one.file_path, [])
        if not found:
            continue
        # A file that cannot be read or decoded is left as it is.
        with suppress(OSError, ValueError):
            old = files.read(one.file_path)
            new = _mended(project, old, found)
            changes.append(Change(Path(one.file_path), old, new))
            if any(finding.problem == visibility.UNLISTED for finding in found):
                unlisted.append(_as_mended(one, new))
    with suppress(OSError, ValueError):
        index = files.read_if_present(index_path)
        document = Document.of(_mended(project, index or b"", by_file.get(index_path, [])))
        lines = document.lines
        # Lost notes are to be restored, and then their lines are right again.
        if not any(finding.kind == "lost" for finding in findings):
            lines = _without_dangling(project, store, lines, own, unlisted)
        lines = _with_lines_for(store, lines, unlisted)
        new = document.with_text("".join(line + "\n" for line in lines))
        changes.append(Change(Path(index_path), index, new))
    return [one for one in changes if one.new != (one.old or b"") and _is_inside(store, one.path)]


def _is_inside(store: Store, path: Path) -> bool:
    return dirs.inside(os.path.realpath(path), os.path.realpath(store.folder))


def _mended(project: Project, data: bytes, findings: list[Finding]) -> bytes:
    if any(finding.problem == visibility.BAD_FRONTMATTER for finding in findings):
        data = note_fixes.with_readable_frontmatter(data)
    moves = dict(finding.move for finding in findings if finding.move)
    if moves:
        data = note_fixes.with_new_paths(data, moves, project.layout.top)
    return data


def _as_mended(one: Memory, data: bytes) -> Memory:
    note = parser.parse(one.key, encoding.decode(data))
    if not note:
        return one
    return one._replace(name=note.name, description=note.description)


def _without_dangling(
    project: Project, store: Store, lines: list[str], own: list[Memory], unlisted: list[Memory]
) -> list[str]:
    lines = list(lines)
    gone = set()
    # From the right, so that a corrected link does not shift the next.
    for link in reversed(visibility.dangling(store, lines, own)):
        if os.path.exists(project.top / spelling.to_path(f"{link.key}.md")):
            continue  # It means a file of the repository.
        meant = memory.matching(unlisted, link.key.rpartition("/")[2])
        if not meant:
            gone.add(link.key)
        elif len(meant) == 1:
            line = lines[link.line]
            corrected = index_edits.pointer_line(link.title, _file_name(store, meant[0]), None)
            lines[link.line] = line[: link.start] + corrected.removeprefix("- ") + line[link.end :]
    if not gone:
        return lines
    return index_edits.without_pointer(lines, gone)


def _with_lines_for(store: Store, lines: list[str], unlisted: list[Memory]) -> list[str]:
    listed = pointers.listed(lines)
    added = [
        index_edits.pointer_line(one.name, _file_name(store, one), one.description)
        for one in sorted(unlisted, key=lambda one: one.key)
        if one.key not in listed
    ]
    return lines + added


def _file_name(store: Store, one: Memory) -> str:
    return spelling.to_text(system.relative(one.file_path, store.folder))
