"""Hand a memory's text to a person, then check what comes back and save it."""

from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking, recall
from lore_hooks.agents import shared
from lore_hooks.memories import frontmatter, memory
from lore_hooks.project import Project
from lore_hooks.util import diffs, encoding, files
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError
from lore_hooks.writer import changes, saving, targets
from lore_hooks.writer.changes import FileChange


class Original(NamedTuple):
    """A memory's file, as it was when the edit began."""

    id: str
    path: Path
    data: bytes

    @property
    def plain(self) -> bytes:
        """Return the text as any editor can show it: UTF-8, `\\n` line ends, no byte-order mark."""
        return Document.from_bytes(self.data).text.encode(errors="surrogateescape")


class BadText(LoreError):
    """The edited text cannot be saved, but editing it again can fix that."""


class EditConflict(LoreError):
    """The memory was changed or deleted while the person was editing it."""

    def __init__(self, before: Original, now: bytes | None) -> None:
        self.current = before._replace(data=now or b"")
        self.diff: list[str] = []
        if now is None:
            super().__init__(f"{before.id} was deleted while you were editing it")
            return
        super().__init__(f"{before.id} was changed while you were editing it")
        sides = [encoding.decode_lossy(data) for data in (before.data, now)]
        self.diff = diffs.unified(sides[0], sides[1], before.path.name)


def begin(project: Project, name: str) -> Original:
    """Return the file to edit. Raise now, before anything is typed, if it could not be saved."""
    store = shared.writable_store(project)
    found = memory.matching(recall.memories(project, bodies=False), name)
    if found and not any(one.id.startswith(store.prefix) for one in found):
        raise LoreError(
            f"{found[0].id} is in another store, and lore changes only Claude Code's own. "
            f"Its file is {found[0].file_path}"
        )
    target = targets.find_target(project, store, name, must_exist=True)
    assert target.existing
    targets.check_contained(store, target.path)
    changes.check_index(store)
    return Original(target.existing.id, target.path, files.read(target.path))


def save(project: Project, original: Original, typed: bytes) -> saving.Result:
    """Validate and save the edited text, in the file's original encoding and line ends."""
    try:
        source = encoding.decode(typed)
        new = Document.from_bytes(original.data).with_text(Document.from_bytes(typed).text)
    except ValueError:
        raise BadText("what the editor saved is not text") from None
    if len(new) > files.MAX_BYTES:
        raise BadText(f"the text is over {files.MAX_BYTES >> 20} MB, which lore would not read")
    old_source = encoding.decode_lossy(original.data)
    _check_edit(old_source, source)
    store = shared.writable_store(project)
    with changes.writing(project, store) as writer:
        now = files.read_if_present(original.path, files.ANY_SIZE)
        if (now or b"") != original.data:
            raise EditConflict(original, now)
        file_name = original.path.relative_to(store.folder).as_posix()
        result = saving.write_memory(writer, FileChange(file_name, now, new), every_byte=True)
    if _has_valid_yaml(old_source) and not _has_valid_yaml(source):
        project.warn(
            f"the frontmatter of {original.id} is no longer valid YAML. Lore reads it, but other "
            "tools may not. Look for an open quote, or a value with `: ` that needs quotes."
        )
    _warn_if_name_is_taken(project, result.id)
    return result


def _warn_if_name_is_taken(project: Project, memory_id: str) -> None:
    names = {one.id: one.name for one in recall.memories(project, bodies=False)}
    name = names.pop(memory_id, None)
    for other in names:
        if names[other] == name:
            project.warn(f"{other} is named {name!r} too")


def _check_edit(old: str, new: str) -> None:
    """Raise BadText if the edit broke the frontmatter or put a mask in place of a secret."""
    head = _frontmatter_lines(new)
    if head is None and (
        _frontmatter_lines(old) is not None
        or (_opens_frontmatter(new) and not _opens_frontmatter(old))
    ):
        raise BadText(
            "the frontmatter is broken: it needs a line `---` at the top, then `key: value` "
            f"lines, and another `---` within {frontmatter.MAX_LINES} lines"
        )
    try:
        frontmatter.fields(head or [])
    except ValueError as error:
        raise BadText(f"the {error}") from None
    if new.count(masking.MASK_OPENING) > old.count(masking.MASK_OPENING):
        raise BadText(f'the text holds "{masking.MASK_OPENING} …]" in place of a real value')


def _opens_frontmatter(source: str) -> bool:
    return source.lstrip().startswith("---")


def _frontmatter_lines(source: str) -> list[str] | None:
    lines = source.split("\n")
    bounds = frontmatter.bounds(lines)
    if not bounds:
        return None
    opening, closing = bounds
    return lines[opening + 1 : closing]


def _has_valid_yaml(source: str) -> bool:
    import yaml

    try:
        yaml.load("\n".join(_frontmatter_lines(source) or []), yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return False
    return True
