"""Follow a memory back through its renames, without straying into another memory.

A rename is either a file that disappeared and another that got its text between two reads, or a
copy whose original was deleted before either changed. Any other copy is a memory of its own, and so
is a file that takes a name which a rename has freed.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.history import versions
from lore_hooks.history.versions import ADDED, DELETED, Version
from lore_hooks.memories import parser
from lore_hooks.util import encoding, text
from lore_hooks.util.errors import LoreError


class Lineage(NamedTuple):
    """A memory's history across its renames."""

    # The memory's rows under all its names, oldest first.
    rows: list[Version]
    # The ids of other memories that have or had one of its texts, and may be earlier names.
    alike: list[str]


def lineage(db: sqlite3.Connection, memory_id: str) -> Lineage:
    """Return the rows that belong to a memory, and the memories that only resemble it."""
    rows = [one for one in versions.all_versions(db) if not one.is_index]
    sources, doubtful = _find_renames(db, rows)
    sources = _moves_by_copy(rows, set(sources.values())) | sources
    by_id = defaultdict(list)
    for one in rows:
        by_id[one.id].append(one)
    waiting = _under_own_name(by_id[memory_id], set(sources.values()))
    own = set()
    while waiting:
        one = waiting.pop()
        if one not in own and one in sources:
            waiting += _leading_to(sources[one], by_id[sources[one].id], set(sources.values()))
        own.add(one)
    digests = {one.digest for one in own} - {text.digest(b"")}
    alike = [one for one in rows if one.digest in digests]
    alike += [deletion for one in own for deletion in doubtful.get(one, [])]
    others = {one.id for one in alike if one not in own}
    return Lineage(sorted(own, key=lambda one: one.number), sorted(others))


def _under_own_name(rows: Sequence[Version], renamed: set[Version]) -> list[Version]:
    """Return the rows since the name was last freed by a rename and then used again."""
    starts = [position + 1 for position, one in enumerate(rows[:-1]) if one in renamed]
    return list(rows[max(starts, default=0) :])


def _leading_to(deletion: Version, rows: Sequence[Version], renamed: set[Version]) -> list[Version]:
    """Return the rows from a file's creation to this deletion. A restore is not a creation."""
    end = rows.index(deletion)
    start = end
    while start:
        before = rows[start - 1]
        if before in renamed or (before.change == DELETED and before.digest != rows[start].digest):
            break
        start -= 1
    return list(rows[start : end + 1])


def _find_renames(
    db: sqlite3.Connection, rows: Sequence[Version]
) -> tuple[dict[Version, Version], dict[Version, list[Version]]]:
    """Return the deletion that each renamed text came from, and the uncertain candidates."""
    reads = {one.seen for one in rows if one.change == DELETED}
    reads &= {one.seen for one in rows if one.change != DELETED}
    groups = defaultdict(list)
    for one in rows:
        if one.seen in reads and one.digest != text.digest(b""):
            groups[one.seen, _body(db, one) or one.digest].append(one)
    sources: dict[Version, Version] = {}
    doubtful = {}
    for group in groups.values():
        gone = [one for one in group if one.change == DELETED]
        new = [one for one in group if one.change != DELETED]
        for one in new:
            doubtful[one] = gone
            # The name in the frontmatter is often changed along with the file's.
            for field in ("digest", "description"):
                value = getattr(one, field)
                matches = [old for old in gone if getattr(old, field) == value]
                rivals = [other for other in new if getattr(other, field) == value]
                if len(matches) == len(rivals) == 1:
                    sources.setdefault(one, matches[0])
    return sources, doubtful


def _moves_by_copy(rows: Sequence[Version], renamed: set[Version]) -> dict[Version, Version]:
    """Return, for each copy that took its original's place, the deletion of that original."""
    before: dict[Version, Version] = {}
    latest: dict[str, Version] = {}
    additions = defaultdict(list)
    for one in rows:
        if one.id in latest:
            before[one] = latest[one.id]
        latest[one.id] = one
        if one.change == ADDED and one.digest != text.digest(b""):
            additions[one.digest].append(one)
    after = {earlier: later for later, earlier in before.items()}

    def outlasts(copy: Version, deletion: Version) -> bool:
        end = after.get(copy)
        return not end or (end.number > deletion.number and end.seen != deletion.seen)

    found = {}
    for deletion, original in before.items():
        is_restored = deletion in after and after[deletion].digest == deletion.digest
        if deletion.change != DELETED or deletion in renamed or is_restored:
            continue
        copies = [
            one
            for one in additions[deletion.digest]
            if original.number < one.number < deletion.number
            and one.seen != original.seen
            and outlasts(one, deletion)
        ]
        if len(copies) == 1:
            found[copies[0]] = deletion
    return found


def _body(db: sqlite3.Connection, version: Version) -> str:
    """Return a version's text without its frontmatter, or "" if it cannot be read."""
    try:
        parsed = parser.parse(version.key, encoding.decode(versions.read_data(db, version)))
    except (ValueError, LoreError):
        return ""
    return parsed.content if parsed else ""
