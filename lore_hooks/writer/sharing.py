"""Copy notes into a linked folder."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lore_hooks import recall
from lore_hooks.memories import frontmatter, index_edits, memory, pointers
from lore_hooks.memories.memory import HISTORY, Memory
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, files, locking, masking
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import compose, drafts, index, paths


class Copy(NamedTuple):
    note: Memory
    path: Path
    old: bytes | None
    new: bytes
    # Where the text that it replaces is kept.
    saved: Path | None = None


def share(project: Project, names: Sequence[str], store: Store, *, force: bool) -> list[Copy]:
    """If one note is refused, none is copied."""
    memories = recall.memories(project)
    notes = dict.fromkeys(memory.named(memories, name) for name in names)
    with locking.locked(store.folder):
        index.check(store)
        copies = [_plan(note, store, force) for note in notes]
        if len({copy.path for copy in copies}) < len(copies):
            raise LoreError("nothing was shared: two of these notes have the same file name.")
        copies = [_with_old_text_saved(project, copy, store) for copy in copies]
        for copy in copies:
            _write(copy, store)
    recall.refresh(project)
    return copies


def _plan(note: Memory, store: Store, force: bool) -> Copy:
    refusal = f"nothing was shared: {note.masked().id}"
    if pointers.is_index(note.key) or note.memory_type == HISTORY:
        raise LoreError(f"{refusal} is an index or a session's summary, not a note.")
    data = files.read(note.file_path)
    secret = masking.find_in_file(note.key, data)
    if secret:
        raise LoreError(f"{refusal} holds a secret ({secret.kind}). Take it out first.")
    path = store.folder / os.path.basename(note.file_path)
    if not dirs.inside(os.path.realpath(path), os.path.realpath(store.folder)):
        raise LoreError(f"nothing was shared: {path} is a link out of the folder.")
    old = files.read_if_present(path)
    new = compose.without_session(_with_frontmatter(note, data))
    if old not in (None, new) and not force:
        raise LoreError(f"nothing was shared: {path} holds other text. --force replaces it.")
    return Copy(note, path, old, new)


def _with_frontmatter(note: Memory, data: bytes) -> bytes:
    """Without any, its name would be guessed, and the copy not be known for the same note."""
    if frontmatter.bounds(encoding.decode(data).split("\n")):
        return data
    head = [f"name: {compose.scalar(note.name)}"]
    if note.description:
        head.append(f"description: {compose.scalar(note.description)}")
    if note.memory_type:
        head.append(f"type: {compose.scalar(note.memory_type)}")
    return "\n".join(["---", *head, "---", "", note.content, ""]).encode()


def _with_old_text_saved(project: Project, copy: Copy, store: Store) -> Copy:
    """A linked folder has no history, and the text may be someone else's."""
    if not copy.old or copy.old == copy.new:
        return copy
    saved = drafts.create(project, store.prefix + copy.path.stem, copy.old, copy.old)
    return copy._replace(saved=saved)


def _write(copy: Copy, store: Store) -> None:
    note = copy.note
    summary = None
    if copy.new != copy.old:
        summary = note.description
        if not files.replace(copy.path, copy.new, expected=copy.old or b""):
            raise LoreError(f"{copy.path} was changed meanwhile. Try again.")
    names = paths.link_names(store, copy.path.stem, note.name)
    line = index_edits.pointer_line(note.name, copy.path.name, note.description)
    index.edit(store, lambda lines: index_edits.with_pointer(lines, names, line, summary))
