"""Carry out a client's edits: all of them, or none if any file is refused."""

import difflib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from lore_hooks import files, masking
from lore_hooks.encoding import Document
from lore_hooks.errors import LoreError, explain
from lore_hooks.installers import programs
from lore_hooks.installers.client import Client, Commands


@dataclass
class FilePlan:
    path: Path
    old: bytes
    new: str
    what: list[str]

    def changed_lines(self) -> list[str]:
        """Masked, and without their neighbours: these files hold other programs' keys."""
        sides = (masking.mask(side).splitlines() for side in (Document.of(self.old).text, self.new))
        lines = list(difflib.unified_diff(next(sides), next(sides), n=0, lineterm=""))[2:]
        return [line for line in lines if not line.startswith("@@")]


def commands(agent: str, *, allow_write: bool) -> Commands:
    lore, flags = programs.own("lore"), ["--allow-write"] * allow_write
    return Commands([lore, "mcp", "serve", *flags], [lore, "context", "--for", agent, *flags])


def plan(client: Client, wanted: Commands | None) -> list[FilePlan]:
    """The files that change in connecting, or with None in disconnecting."""
    plans: dict[Path, FilePlan] = {}
    for edit in client.edits:
        try:
            if edit.path not in plans:
                old = files.read_if_present(edit.path, files.ANY_SIZE) or b""
                plans[edit.path] = FilePlan(edit.path, old, Document.of(old).text, [])
            file = plans[edit.path]
            new = edit.add(file.new, wanted) if wanted else edit.remove(file.new)
        except (ValueError, RecursionError) as error:
            raise LoreError(f"{edit.path} cannot be edited, so no file was: {error}") from None
        if new != file.new:
            file.new = new
            file.what.append(edit.what)
    return [file for file in plans.values() if file.what]


def apply(plans: list[FilePlan]) -> None:
    for file in plans:
        if not file.new and not file.path.is_symlink():
            file.path.unlink()
            continue
        # An emptied file that is a link stays, so it has to stay valid.
        text = file.new or ("{}\n" if file.path.suffix.startswith(".json") else "")
        new = Document.of(file.old).with_text(text)
        if not files.replace(file.path, new, 0o600, expected=file.old):
            raise LoreError(f"{file.path} was changed meanwhile. Run this again.")


def status(agent: str, client: Client) -> str:
    try:
        if not plan(client, None):
            found = shutil.which(agent) or os.path.isdir(client.folder)
            return "installed, not connected" if found else "not installed"
        for allow_write in (False, True):
            if not plan(client, commands(agent, allow_write=allow_write)):
                return "connected, may write" if allow_write else "connected"
    except (LoreError, OSError) as error:
        return f"unknown: {explain(error)}"
    return f"partly connected, or to another copy of lore: run `lore connect {agent}`"
