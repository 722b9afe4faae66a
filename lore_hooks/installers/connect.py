"""Work out what a client's edits change, and how far it is connected."""

import difflib
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lore_hooks.edits import transaction
from lore_hooks.edits.abridging import Folded
from lore_hooks.installers import programs
from lore_hooks.installers.edit import Client, Commands, Edit
from lore_hooks.util import files, masking
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError, explain

# difflib's work can grow much faster than its input.
_MAX_DIFF_LINES = 300


@dataclass
class FilePlan:
    path: Path
    old: bytes | None
    document: Document
    folded: Folded
    # The folded text after the edits.
    new: str
    what: list[str]

    def changed_lines(self) -> list[str]:
        """Masked, and without their neighbours: these files hold other programs' keys."""
        old = masking.mask(self.folded.text).splitlines()
        new = masking.mask(self.new).splitlines()
        return _diff(old, new)

    def change(self) -> transaction.Change:
        with _refusing(self.path):
            text = self.folded.unfold(self.new)
        # An emptied file that is a link or a mount stays, so it has to stay valid.
        if not text and self.path.suffix.startswith(".json"):
            text = "{}\n"
        new = self.document.with_text(text)
        return transaction.Change(self.path, self.old, new, delete=not self.new)


def _diff(old: list[str], new: list[str]) -> list[str]:
    if len(old) + len(new) <= _MAX_DIFF_LINES:
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [line for line in lines if not line.startswith("@@")]
    while old and new and old[-1] == new[-1]:
        old.pop()
        new.pop()
    same = 0
    while same < min(len(old), len(new)) and old[same] == new[same]:
        same += 1
    removed = ["-" + line for line in _only_in(old[same:], new[same:])]
    added = ["+" + line for line in _only_in(new[same:], old[same:])]
    return removed + added


def _only_in(lines: list[str], others: list[str]) -> Iterator[str]:
    unmatched = Counter(others)
    for line in lines:
        if unmatched[line]:
            unmatched[line] -= 1
        else:
            yield line


def commands(agent: str, *, allow_write: bool) -> Commands:
    lore = programs.own("lore")
    flags = []
    if allow_write:
        flags.append("--allow-write")
    return Commands([lore, "mcp", "serve", *flags], [lore, "context", "--for", agent, *flags])


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise LoreError(f"{path} cannot be edited, so no file was: {error}") from None


def _read(client: Client) -> dict[Path, FilePlan]:
    """Each of the client's files, with no edit made yet."""
    plans = {}
    for edit in client.edits:
        if edit.path in plans:
            continue
        old = files.read_if_present(edit.path, files.ANY_SIZE)
        with _refusing(edit.path):
            document = Document.of(old or b"")
            folded = edit.fold(document.text)
        plans[edit.path] = FilePlan(edit.path, old, document, folded, folded.text, [])
    return plans


def _edited(edit: Edit, text: str, wanted: Commands | None) -> str:
    with _refusing(edit.path):
        if wanted:
            return edit.add(text, wanted)
        return edit.remove(text)


def plan(client: Client, wanted: Commands | None) -> list[FilePlan]:
    """The files that change in connecting, or with None in disconnecting."""
    plans = _read(client)
    for edit in client.edits:
        file = plans[edit.path]
        new = _edited(edit, file.new, wanted)
        if new != file.new:
            file.new = new
            file.what.append(edit.what)
    return [file for file in plans.values() if file.what]


def apply(plans: list[FilePlan]) -> None:
    transaction.apply([file.change() for file in plans])


def status(agent: str, client: Client) -> str:
    try:
        return _status(agent, client)
    except (LoreError, OSError) as error:
        return f"unknown: {explain(error)}"


def _status(agent: str, client: Client) -> str:
    texts = {path: file.new for path, file in _read(client).items()}

    def pending(wanted: Commands | None) -> list[Edit]:
        return [
            edit
            for edit in client.edits
            if _edited(edit, texts[edit.path], wanted) != texts[edit.path]
        ]

    if not pending(None):
        if shutil.which(agent) or os.path.isdir(client.folder):
            return "installed, not connected"
        return "not installed"
    for state, flag in (("connected", ""), ("connected, may write", " --allow-write")):
        wanted = commands(agent, allow_write=bool(flag))
        edits = pending(wanted)
        if not edits:
            return state
        if all(edit.works(texts[edit.path], wanted) for edit in edits):
            return f"{state} (run `lore connect {agent}{flag}` to update the set-up)"
    return f"partly connected, or to another copy of lore: run `lore connect {agent}`"
