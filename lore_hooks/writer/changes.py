"""Apply changes to a store's files. Every command that writes to a store does so through here.

The writer keeps each file's old text, updates the index, and writes a file only if nobody has
changed it meanwhile. The index is written before the files: if lore is killed in between, running
the same command again finds the files still to be changed and completes the work.
"""

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.memories import pointers
from lore_hooks.memories.pointers import INDEX_FILE
from lore_hooks.memories.store import Store
from lore_hooks.project import Project
from lore_hooks.util import files, locking, text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import targets, undo

MAX_ATTEMPTS = 10
MAX_LISTED_FAILURES = 10
# How long an agent may take between opening the index and appending its line.
LATE_LINE_SECONDS = 0.05

# The lines of MEMORY.md and of each index that it links to, by file name and without line ends.
Indexes = dict[str, list[str]]
# Takes the indexes and the names of the files that change, and returns those that it edits.
IndexEdit = Callable[[Indexes, Collection[str]], Indexes]


@dataclass(frozen=True)
class FileChange:
    """The creation, replacement or deletion of one file in a store."""

    # The file's path in the store, with slashes.
    name: str
    # `old` is None if the file is created, and `new` is None if it is deleted.
    old: bytes | None
    new: bytes | None
    # The mode applies only to a new file. An existing file keeps its own.
    mode: int | None = None
    modified: float | None = None
    # The change is skipped if an earlier change to one of these files has failed.
    requires: Collection[str] = ()


class ChangedMeanwhile(LoreError):
    """A file was changed by someone else after lore read it."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was changed meanwhile. Read it, then try again.")


@dataclass
class Outcome:
    """Where the old texts were kept and which changes failed, by file name."""

    old_texts: dict[str, undo.OldText] = field(default_factory=dict)
    failures: dict[str, Exception] = field(default_factory=dict)

    def undo_command(self, name: str) -> str | None:
        """Return the command that restores a file's old text, or None if none was kept."""
        return self.old_texts[name].command if name in self.old_texts else None

    def check(self) -> None:
        """Raise an error that names each failure, if there is any."""
        errors = list(dict.fromkeys(self.failures.values()))
        if len(errors) == 1:
            raise errors[0]
        if errors:
            lines = [f"\n  {explain(error)}" for error in errors[:MAX_LISTED_FAILURES]]
            if len(errors) > len(lines):
                lines.append(f"\n  and {len(errors) - len(lines)} more")
            count = text.count(len(self.failures), "file")
            raise LoreError(f"{count} could not be changed. Run this again later:{''.join(lines)}")


@contextmanager
def writing(project: Project, store: Store) -> Iterator["Writer"]:
    """Lock the store against other lore processes. Afterwards, record its new state."""
    with locking.locked(store.folder):
        yield Writer(project, store)
    recall.refresh(project)


def check_index(store: Store) -> None:
    """Raise if MEMORY.md cannot be edited, for a command that should then change nothing."""
    path = pointers.index_path(store)
    targets.check_contained(store, path)
    try:
        Document.from_bytes(files.read_if_present(path) or b"")
    except ValueError as error:
        raise LoreError(f"{path} is {error}, so nothing was changed. Mend it first.") from None


class Writer:
    """Changes a store whose lock is held. `writing` makes one."""

    def __init__(self, project: Project, store: Store) -> None:
        self.project = project
        self.store = store

    def apply(self, changes: Sequence[FileChange], edit_index: IndexEdit | None = None) -> Outcome:
        """Make every change that can be made, in order, but a change to MEMORY.md first.

        The index keeps no trace of a change that failed.
        """
        outcome = Outcome()
        keeper = undo.Keeper(self.project, self.store)
        replaced = {
            one.name: one.old for one in changes if one.old is not None and one.old != one.new
        }
        outcome.old_texts, outcome.failures = keeper.keep(replaced)
        listed_before = pointers.listed_keys(pointers.read_lines(pointers.index_path(self.store)))
        others = [change for change in changes if change.name != INDEX_FILE]
        self._write_all([change for change in changes if change.name == INDEX_FILE], outcome)

        names = {change.name for change in others} - outcome.failures.keys()
        index_changes, problem = (
            self._edit_index(edit_index, names, keeper) if edit_index else ([], None)
        )
        self._write_all(others, outcome)
        # If no file was changed either, that is the failure to report.
        if problem and (not others or names - outcome.failures.keys()):
            self.project.warn(f"{pointers.index_path(self.store)} was not updated: {problem}")
        if edit_index and not names.isdisjoint(outcome.failures):
            self._correct_index(index_changes, edit_index, names - outcome.failures.keys())

        for name in outcome.failures.keys() & outcome.old_texts.keys():
            keeper.discard(outcome.old_texts.pop(name))
        self._warn_if_not_loaded({name[:-3] for name in names}, listed_before)
        return outcome

    def _write_all(self, changes: Sequence[FileChange], outcome: Outcome) -> None:
        for change in changes:
            blockers = [
                name for name in (change.name, *change.requires) if name in outcome.failures
            ]
            if blockers:
                outcome.failures[change.name] = outcome.failures[blockers[0]]
                continue
            try:
                self._write(change, is_index=change.name == INDEX_FILE)
            except (OSError, LoreError) as error:
                outcome.failures[change.name] = error

    def _write(self, change: FileChange, *, is_index: bool) -> None:
        if change.new == change.old:
            return
        path = self.store.folder / change.name
        targets.check_contained(self.store, path)
        write = _write_index if is_index and change.old is not None else _write_file
        if not write(path, change):
            raise ChangedMeanwhile(path)
        if change.new is None:
            with suppress(OSError):
                for folder in Path(change.name).parents[:-1]:
                    (self.store.folder / folder).rmdir()  # Only if it is empty now.

    def _edit_index(
        self, edit: IndexEdit, names: set[str], keeper: undo.Keeper
    ) -> tuple[list[FileChange], str | None]:
        """Edit the indexes. Return the changes made, and the reason if the edit is incomplete.

        If an agent changes an index meanwhile, the edit starts again.
        """
        done: list[FileChange] = []
        try:
            for _ in range(MAX_ATTEMPTS):
                with suppress(ChangedMeanwhile):
                    for change in self._index_changes(self._read_indexes(), edit, names):
                        self._write_index_edit(change, keeper)
                        done.append(change)
                    return done, None
            return done, "it keeps changing"
        except (OSError, ValueError, LoreError) as error:
            return done, str(error) if isinstance(error, ValueError) else explain(error)

    def _write_index_edit(self, change: FileChange, keeper: undo.Keeper) -> None:
        if change.name == INDEX_FILE:
            self._write(change, is_index=True)
            return
        # A linked index is also a memory, and the user has not named it.
        kept, failures = keeper.keep({change.name: change.old or b""})
        Outcome(kept, failures).check()
        self._write(change, is_index=True)
        self.project.warn(
            f"{change.name} is an index too, so its pointers were changed. "
            f"To get its old text back: {kept[change.name].command}"
        )

    def _read_indexes(self) -> dict[str, bytes | None]:
        names = pointers.index_files(self.store)
        return {name: files.read_if_present(self.store.folder / name) for name in names}

    def _index_changes(
        self, contents: dict[str, bytes | None], edit: IndexEdit, names: set[str]
    ) -> list[FileChange]:
        """Return the file changes that `edit` makes to indexes with these contents."""
        # A second index that is itself being changed is left to that change.
        documents = {
            name: Document.from_bytes(contents[name] or b"") for name in contents.keys() - names
        }
        old = {name: documents[name].lines for name in contents if name in documents}
        changes = []
        for name, lines in edit({name: list(lines) for name, lines in old.items()}, names).items():
            if lines != old[name]:
                data = documents[name].with_text("".join(line + "\n" for line in lines))
                stays = data or name != INDEX_FILE or (self.store.folder / name).is_symlink()
                changes.append(FileChange(name, contents[name], data if stays else None))
        return changes

    def _correct_index(self, done: list[FileChange], edit: IndexEdit, names: set[str]) -> None:
        """Make the index files what they would be had only `names` been changed."""
        try:
            originals = self._read_indexes() | {one.name: one.old for one in reversed(done)}
            wanted = originals | {
                one.name: one.new for one in self._index_changes(originals, edit, names)
            }
            for name, written in {one.name: one.new or b"" for one in done}.items():
                now = files.read_if_present(self.store.folder / name)
                if not (now or b"").startswith(written):
                    raise ChangedMeanwhile(self.store.folder / name)
                appended = (now or b"")[len(written) :]
                new = (wanted[name] or b"") + appended if appended else wanted[name]
                self._write(FileChange(name, now, new), is_index=True)
        except (OSError, LoreError) as error:
            self.project.warn(f"the index may be wrong; see `lore doctor`: {explain(error)}")

    def _warn_if_not_loaded(self, keys: set[str], listed_before: set[str]) -> None:
        """Warn of a pointer that is new, or is to one of `keys`, and that Claude Code cuts off."""
        if self.store.prefix != shared.PREFIX:
            return
        path = pointers.index_path(self.store)
        lines = pointers.read_lines(path)
        cut_off = pointers.listed_keys(lines) - pointers.listed_keys(
            lines[: pointers.loaded_lines(lines)]
        )
        if late := sorted((cut_off & keys) | (cut_off - listed_before)):
            self.project.warn(
                f"the pointer to {late[0]} is past the {pointers.LIMITS} of {path} that Claude "
                "Code loads. Shorten that file."
            )


def _write_file(path: Path, change: FileChange) -> bool:
    """Apply a change and return True, or return False if the file no longer holds `old`."""
    if change.new is None:
        if files.read_if_present(path, files.ANY_SIZE) != change.old:
            return False
        files.delete(path)
        return True
    mode = 0o666 if change.mode is None else change.mode
    return files.replace(
        path, change.new, mode, expected=change.old or b"", modified=change.modified
    )


def _write_index(path: Path, change: FileChange) -> bool:
    """Do as `_write_file`, but also keep a line that an agent appends at the same moment."""
    assert change.old is not None
    try:
        old_file = path.open("rb")
    except FileNotFoundError:
        return False
    with old_file:
        if old_file.read() != change.old:
            return False
        if change.new and change.new.startswith(change.old) and change.modified is None:
            files.append(path, change.new[len(change.old) :])
            return True
        if not files.CAN_REPLACE_OPEN:
            old_file.close()  # Then no agent can be left writing to the old file either.
        if not _write_file(path, change):
            return False
        if old_file.closed or _is_open_as(path, old_file):
            return True
        # An agent that opened the index before it was replaced appends to the old file.
        time.sleep(LATE_LINE_SECONDS)
        if late := old_file.read():
            files.append(path, late)
    return True


def _is_open_as(path: Path, file: BinaryIO) -> bool:
    """Return whether the path is still that file. One that is mounted is written in place."""
    return path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat())
