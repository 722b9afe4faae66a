"""Save one memory in Claude Code's store, from its fields or from a saved copy."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lore_hooks import masking, recall
from lore_hooks.agents import shared
from lore_hooks.memories import index_edits, parser, pointers
from lore_hooks.memories.memory import INDEX
from lore_hooks.memories.store import ParsedMemory, Store
from lore_hooks.project import Project
from lore_hooks.state import branches
from lore_hooks.util import diffs, encoding, files, text
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import changes, compose, naming, targets, undo
from lore_hooks.writer.changes import FileChange, Indexes, Writer

MAX_BODY_BYTES = 100_000
MAX_DESCRIPTION = 1000
DEFAULT_TYPE = "project"
TYPES = ("user", "feedback", "project", "reference")


@dataclass(frozen=True)
class Result:
    """What a write did to one memory."""

    action: str
    id: str
    path: Path
    # A new memory's body, or an update's diff.
    shown: str = ""
    # The command that brings the old text back.
    undo: str | None = None


def save(
    project: Project,
    name: str,
    description: str | None,
    kind: str | None,
    body: str | None,
    *,
    path_globs: Sequence[str] | None = None,
    append: bool = False,
    always_new: bool = False,
) -> Result:
    """Create or update a memory. A value that is None or blank is left as it is.

    `path_globs` replace the memory's `paths:`, so blank ones remove it. `append` puts `body` after
    the one that is there. With `always_new`, a name that is taken gets a number.
    """
    description, kind, body = _clean_fields(description, kind, body)
    if append and not body:
        raise LoreError("there is nothing to append. Give a body.")
    if not (description or kind or body) and path_globs is None:
        raise LoreError("there is nothing to save. Give a description or a body.")
    if path_globs is not None:
        path_globs = compose.normalize_globs(project, path_globs)
    store = shared.writable_store(project)
    if not always_new:
        targets.find_target(project, store, name)  # A refusal must not create the store.
    with changes.writing(project, store) as writer:
        if always_new:
            name = targets.unused_name(project, store, name)
        target = targets.find_target(project, store, name)
        if target.existing:
            old = files.read(target.path)
            title = target.existing.name
        else:
            if not (description or body):
                raise LoreError(f"{name!r} is new, so it needs a description or a body")
            description = description or parser.from_prose(name, body or "").description
            kind = kind or DEFAULT_TYPE
            old = b""
            key = name.strip().removeprefix(store.prefix).removesuffix(".md")
            title = key.rpartition("/")[2]
        new = compose.memory_file(old, title, description, kind, body, path_globs, append=append)
        written = _parse_memory(target.key, target.path, new)
        if append:
            _check_size(written.content)
        if (
            description not in (None, written.description)
            or kind not in (None, written.type)
            or path_globs not in (None, written.paths)
        ):
            raise LoreError(f"the frontmatter of {target.path} is too broken to edit. Mend it.")
        file_name = target.path.relative_to(store.folder).as_posix()
        result = write_memory(writer, FileChange(file_name, old if target.existing else None, new))
        if not target.existing:
            branches.add_branches(
                project.layout, {branches.key_for(result.id, None): project.branch or ""}
            )
    if kind and kind not in TYPES:
        project.warn(f"the type {kind!r} is saved, but Claude Code knows only {', '.join(TYPES)}")
    return result


def save_sentence(
    project: Project,
    sentence: str,
    kind: str | None,
    details: str | None,
    *,
    path_globs: Sequence[str] | None = None,
) -> Result:
    """Save a new memory that is named and described by a sentence, and starts with it.

    If a memory has this very text already, only its type and paths are updated.
    """
    _, _, body = _clean_fields(None, None, f"{sentence.strip()}\n\n{parser.trim(details or '')}")
    for one in recall.memories(project):
        if one.content == body and one.id.startswith(shared.PREFIX) and one.memory_type != INDEX:
            return save(project, one.id, None, kind, body, path_globs=path_globs)
    name, description = naming.name_for(sentence), naming.description_for(sentence)
    return save(project, name, description, kind, body, path_globs=path_globs, always_new=True)


def exists(project: Project, name: str) -> bool:
    """Return whether `save` would update a memory. Raise if it would refuse the name."""
    return targets.find_target(project, shared.writable_store(project), name).existing is not None


def restore_copy(project: Project, path: Path) -> Result:
    """Put a saved copy back into the store, with its pointer."""
    store = shared.writable_store(project)
    copy = undo.read_copy(path)
    with changes.writing(project, store) as writer:
        old = files.read_if_present(store.folder / copy.file_name)
        change = FileChange(copy.file_name, old, copy.data, copy.mode)
        key = change.name[:-3]
        if pointers.is_index(key) or not pointers.is_index_of_any_folder(key):
            return write_memory(writer, change, copy.index)
        # A subfolder's index is no memory, so it has no pointer to bring up to date.
        targets.check_contained(store, store.folder / change.name)
        outcome = writer.apply([change])
        outcome.check()
    command = outcome.undo_command(change.name)
    return Result("restored", store.prefix + key, store.folder / change.name, undo=command)


def write_memory(
    writer: Writer,
    change: FileChange,
    earlier_index: list[str] | None = None,
    *,
    every_byte: bool = False,
) -> Result:
    """Write one memory, and bring its pointer up to date.

    With `every_byte`, a change that leaves the memory's meaning alone, such as a comment in its
    frontmatter, is written too.
    """
    store, key = writer.store, change.name[:-3]
    path = store.folder / change.name
    old, new = change.old or b"", change.new or b""
    targets.check_contained(store, path)
    changes.check_index(store)
    before = _parse_memory(key, path, old)
    after = _parse_memory(key, path, new)
    existed = change.old is not None
    if existed and before == after and not every_byte:
        change = replace(change, new=old)

    def update_pointer(indexes: Indexes, changed: Collection[str]) -> Indexes:
        if not changed:
            return indexes
        names: Collection[str] = targets.pointer_names(store, key, after.name)
        holder = targets.index_that_lists(store, indexes, names) or pointers.INDEX_FILE
        names = targets.keys_in_index(store, holder, names)
        lines, folder = indexes[holder], pointers.folder_of(holder)
        new_summary = None
        if existed and not earlier_index and after.name != before.name:
            lines = _with_renamed_pointer(store, lines, folder, key, before.name, after.name)
        if earlier_index and holder == pointers.INDEX_FILE:
            lines = index_edits.with_pointer_from(earlier_index, lines, names)
        elif after.description != before.description:
            new_summary = after.description
        line = index_edits.pointer_line(after.name, change.name, after.description)
        return {holder: index_edits.with_pointer(lines, names, line, new_summary, folder)}

    outcome = writer.apply([change], update_pointer)
    outcome.check()
    if not existed:
        return Result("created", store.prefix + key, path, after.content)
    if change.new == old:
        return Result("unchanged", store.prefix + key, path)
    diff = _diff(writer.project, change.name, old, new)
    return Result("updated", store.prefix + key, path, diff, outcome.undo_command(change.name))


def _clean_fields(
    description: str | None, kind: str | None, body: str | None
) -> tuple[str | None, str | None, str | None]:
    """Return the fields trimmed, with None for a blank one. Raise if one is invalid."""
    description = (description or "").strip()
    kind = (kind or "").strip()
    body = parser.trim(encoding.normalize_newlines(body or ""))
    given = f"{description}\n{body}"
    if "\0" in given or text.encodable(given) != given:
        raise LoreError("a memory must be text, and this holds bytes that are not")
    if masking.MASK_OPENING in given:
        raise LoreError(
            f'the text holds "{masking.MASK_OPENING} …]", which would replace the real value. '
            "Leave the body out, or edit the file by hand."
        )
    _check_size(body)
    if len(description) > MAX_DESCRIPTION:
        raise LoreError(f"the description is over {MAX_DESCRIPTION:,} characters. Use the body.")
    if kind and not re.fullmatch(r"[\w-]{1,40}", kind):
        raise LoreError("the type must be one word: user, feedback, project or reference")
    return description or None, kind or None, body or None


def _check_size(body: str) -> None:
    if len(body.encode()) > MAX_BODY_BYTES:
        raise LoreError(
            f"the body is over {MAX_BODY_BYTES:,} bytes. Split it into several memories."
        )


def _parse_memory(key: str, path: Path, data: bytes) -> ParsedMemory:
    try:
        parsed = parser.parse(key, encoding.decode(data), guess=False)
    except ValueError as error:
        raise LoreError(f"{path} cannot be read as a memory: {error}") from None
    if not parsed:
        raise LoreError(f"{path} is the store's index, not a memory")
    return parsed


def _with_renamed_pointer(
    store: Store, lines: list[str], folder: str, key: str, old: str, new: str
) -> list[str]:
    """Return the index with the pointer retitled, unless somebody gave it a title of its own."""
    by_key = targets.pointer_names(store, key, key)
    by_old_name = set(targets.pointer_names(store, key, old)).difference(by_key)
    lines = index_edits.without_pointer(lines, by_old_name, folder)
    old_link, new_link = (
        index_edits.pointer_line(name, "", None).removeprefix("- ").removesuffix(")")
        for name in (old, new)
    )
    for pointer in pointers.find_pointers(lines, folder):
        if pointer.key in by_key:
            lines[pointer.start] = lines[pointer.start].replace(old_link, new_link, 1)
    return lines


def _diff(project: Project, file_name: str, old: bytes, new: bytes) -> str:
    # Masked before it is cut into hunks: part of a private key is not recognisable.
    texts = [encoding.decode(data) for data in (old, new)]
    if project.masked:
        texts = [masking.mask(side) for side in texts]
    return "\n".join(diffs.unified(texts[0], texts[1], file_name))
