"""Find out what one file is now, reading it only if it may have changed."""

from typing import NamedTuple

from lore_hooks.memories.scanner import File
from lore_hooks.memories.store import Note
from lore_hooks.util import encoding, files, text

# One note cannot be indexed in batches, so a hook takes only its start. Other reads take it all.
MAX_CHARACTERS_IN_HOOK = 100_000


class Row(NamedTuple):
    """A row of the table `files`, without the path."""

    id: str
    store_folder: bytes
    stamp: str
    digest: str = ""
    # Whether the file was old enough when it was read for its stamp to be relied on.
    settled: bool = False
    # Whether a hook has read only its start.
    shortened: bool = False
    # Why it cannot be read.
    problem: str | None = None
    # For a store that all projects share: where the work was done.
    folder: str | None = None
    # Files with the same value are one memory. None if the file is no memory.
    duplicate_key: str | None = None
    # The rowid in `memories`, if it is listed.
    memory: int | None = None


def examine(file: File, before: Row | None, *, in_hook: bool) -> tuple[Row, Note | None]:
    """The file's row, and its note if it had to be parsed."""
    # The prefix and the key's length stand for the id, which can change while the file does not.
    stamp = f"{file.stamp} {file.store.prefix!a} {len(file.key)}"
    if before and before.shortened and not in_hook:
        before = None
    if before and before.stamp == stamp and before.settled:
        return before, None
    row = Row(file.id, bytes(file.store.folder), stamp)
    settled = file.is_settled
    try:
        data = files.read(file.path)
    except OSError as error:
        return row._replace(problem=error.strerror), None
    digest = text.digest(data)
    if before and before.stamp == stamp and before.digest == digest:
        return before._replace(settled=settled), None
    row = row._replace(digest=digest, settled=settled)
    try:
        return _parse(file, row, encoding.decode(data), in_hook)
    except ValueError as error:
        return row._replace(problem=str(error)), None


def _parse(file: File, row: Row, source: str, in_hook: bool) -> tuple[Row, Note | None]:
    from lore_hooks.memories import parser

    if in_hook and len(source) > MAX_CHARACTERS_IN_HOOK:
        source = _start(source)
        row = row._replace(shortened=True)
    parse = file.store.parser or parser.parse
    note = parse(file.key, source)
    if note is None:
        return row, None
    duplicate_key = file.id
    if note.duplicate_key:
        duplicate_key = f"{file.store.source} {note.duplicate_key}"
    return row._replace(folder=note.folder, duplicate_key=duplicate_key), note


def _start(source: str) -> str:
    """Whole words only, since half of a secret could not be masked."""
    start = source[:MAX_CHARACTERS_IN_HOOK]
    last_gap = max(start.rfind(" "), start.rfind("\n"), 0)
    return start[:last_gap]
