"""What connecting an agent consists of: edits to its files, and steps left to the user."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lore_hooks.edits.abridging import Folded


@dataclass(frozen=True)
class Commands:
    server: list[str]
    # Prints the start-up index as plain text.
    context: list[str]

    @property
    def hook(self) -> str:
        return shlex.join([*self.context, "--format", "hook"])


@dataclass(frozen=True)
class Edit:
    """The functions take a file's text, "" if there is none, and raise ValueError to refuse it."""

    path: Path
    what: str
    add: Callable[[str, Commands], str]
    remove: Callable[[str], str]
    # Whether a text that `add` would change is good enough, as one from an earlier lore is.
    works: Callable[[str, Commands], bool] = lambda text, commands: False
    # Hides what the other functions need not see.
    fold: Callable[[str], Folded] = Folded


@dataclass(frozen=True)
class Client:
    title: str
    # Its settings folder, which exists once it has been run.
    folder: Path
    edits: Sequence[Edit]
    left_to_user: Sequence[str] = ()


def stdio(commands: Commands) -> dict[str, Any]:
    return {"command": commands.server[0], "args": commands.server[1:]}


def is_namesake(entry: object) -> bool:
    """Whether a server registered as `lore` is some other program."""
    if not isinstance(entry, dict) or not entry.keys() & {"command", "url", "httpUrl"}:
        return False
    words = " ".join(map(str, (entry.get("command"), entry.get("args"))))
    return not re.search(r"\bmcp\W+serve\b", words.partition("lore")[2])


def refuse_namesake(entry: object) -> None:
    if is_namesake(entry):
        raise ValueError("another MCP server is named lore there. Rename it first")
