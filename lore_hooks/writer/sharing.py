"""Copy memories into a linked folder."""

import os
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking, recall
from lore_hooks.checks import in_force
from lore_hooks.memories import frontmatter, index_edits, memory, pointers
from lore_hooks.memories.memory import HISTORY, Memory
from lore_hooks.memories.rules import Rule
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import dirs, encoding, files
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import changes, compose, targets
from lore_hooks.writer.changes import FileChange, Indexes, Outcome


class Copy(NamedTuple):
    """A memory, and the old and new bytes of its file in the linked folder."""

    source: Memory
    path: Path
    old: bytes | None
    new: bytes


def share(
    project: Project, names: Sequence[str], store: Store, *, force: bool
) -> tuple[list[Copy], Outcome]:
    """Copy memories, and return the copies made and the outcome. If one is refused, make none."""
    memories = recall.memories(project)
    sources = dict.fromkeys(memory.named(memories, name) for name in names)
    rules = {source: in_force.of_memory(project, source.id) for source in sources}
    with changes.writing(project, store) as writer:
        changes.check_index(store)
        copies = [_plan_copy(source, rules[source], store, force) for source in sources]
        if len({copy.path for copy in copies}) < len(copies):
            raise LoreError("nothing was shared: two of these memories have the same file name.")
        planned = [FileChange(copy.path.name, copy.old, copy.new) for copy in copies]
        outcome = writer.apply(planned, partial(_with_pointers, store, copies))
    return [copy for copy in copies if copy.path.name not in outcome.failures], outcome


def _plan_copy(source: Memory, rules: Sequence[Rule], store: Store, force: bool) -> Copy:
    """Return the copy to make, or raise an error that says why the memory cannot be shared."""
    refusal = f"nothing was shared: {source.masked().id}"
    if pointers.is_index(source.key) or source.memory_type == HISTORY:
        raise LoreError(f"{refusal} is an index or a session's summary, not a memory.")
    data = files.read(source.file_path)
    secret = masking.find_in_file(source.key, data)
    if secret:
        raise LoreError(f"{refusal} holds a secret ({secret.kind}). Take it out first.")
    path = store.folder / os.path.basename(source.file_path)
    if not dirs.is_inside(os.path.realpath(path), os.path.realpath(store.folder)):
        raise LoreError(f"nothing was shared: {path} is a link out of the folder.")
    old = files.read_if_present(path)
    new = compose.without_session(_with_frontmatter(source, data))
    try:
        # Cues stay on this machine, so their rules can reach others only in the file.
        new = compose.with_rules(new, rules)
    except ValueError as error:
        raise LoreError(f"{refusal} cannot take its rules along, because {error}.") from None
    if old not in (None, new) and not force:
        raise LoreError(f"nothing was shared: {path} holds other text. --force replaces it.")
    return Copy(source, path, old, new)


def _with_frontmatter(source: Memory, data: bytes) -> bytes:
    """Return the file with frontmatter added, if it has none.

    Otherwise the copy's name would be guessed, and it would not be recognized as the same memory.
    """
    if frontmatter.bounds(encoding.decode(data).split("\n")):
        return data
    head = [f"name: {compose.yaml_scalar(source.name)}"]
    if source.description:
        head.append(f"description: {compose.yaml_scalar(source.description)}")
    if source.memory_type:
        head.append(f"type: {compose.yaml_scalar(source.memory_type)}")
    return "\n".join(["---", *head, "---", "", source.content, ""]).encode()


def _with_pointers(
    store: Store, copies: Sequence[Copy], indexes: Indexes, changed: Collection[str]
) -> Indexes:
    lines = indexes[pointers.INDEX_FILE]
    entries = []
    for source, path, old, new in copies:
        if path.name in changed:
            names = targets.pointer_names(store, path.stem, source.name)
            entries.append(index_edits.Entry(path.name, names, source.name, source.description))
            if old not in (None, new):
                lines = index_edits.with_pointer(lines, names, entries[-1].line, source.description)
    return {pointers.INDEX_FILE: index_edits.with_missing_pointers(lines, entries)}
