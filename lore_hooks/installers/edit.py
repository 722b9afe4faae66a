"""An edit to one of an agent's files, and the commands that it writes there."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lore_hooks.agents.setup import Placeholder
from lore_hooks.util import shells

# What an edit is for, as the user reads it.
INDEX = "the start-up index"
REMINDERS = "the reminders"


@dataclass(frozen=True)
class Commands:
    server: list[str]
    # Prints the start-up index as plain text.
    context: list[str]
    # Answers an event with reminders. If empty, they are left out.
    remind: Sequence[str] = ()
    # What runs the agent's hooks, and whether each hook has to ask for it.
    shell: str = shells.SH
    names_shell: bool = False


@dataclass(frozen=True)
class Edit:
    """The functions take a file's text, "" if there is none, and raise ValueError to refuse it."""

    path: Path
    what: str
    add: Callable[[str, Commands], str]
    remove: Callable[[str], str]
    # An earlier lore may have written the file differently. This says if it still works.
    works: Callable[[str, Commands], bool] = lambda text, commands: False
    # In a JSON file, the keys that lead to all that the functions look at.
    json_keys: tuple[str, ...] = ()
    allows_comments: bool = False


def server_entry(template: Mapping[str, object], commands: Commands) -> dict[str, Any]:
    """The template with its placeholders filled in."""
    values = {
        Placeholder.PROGRAM: commands.server[0],
        Placeholder.ARGUMENTS: commands.server[1:],
        Placeholder.PROGRAM_AND_ARGUMENTS: commands.server,
    }
    entry = dict(template)
    for key, value in template.items():
        if isinstance(value, Placeholder):
            entry[key] = values[value]
    return entry


def is_another_server(entry: object) -> bool:
    """Whether a server registered as `lore` is some other program."""
    if not isinstance(entry, dict) or not entry.keys() & {"command", "url", "httpUrl"}:
        return False
    words = " ".join(map(str, (entry.get("command"), entry.get("args"))))
    return not re.search(r"\bmcp\W+serve\b", words.partition("lore")[2])


def refuse_another_server(entry: object) -> None:
    if is_another_server(entry):
        raise ValueError("another MCP server is named lore there. Rename it first")
