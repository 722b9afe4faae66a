"""What lore knows about one agent."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lore_hooks.memories.store import Store
from lore_hooks.project import Project

if TYPE_CHECKING:
    from lore_hooks.agents.setup import Setup, Snippet

# Lore's own settings, by key.
Settings = dict[str, Any]


class HookDialect(NamedTuple):
    """What an agent sends to a hook, and what it expects back."""

    start_event: str
    # The key of the hook's input that names the session's folder.
    folder_key: str
    # Given an event and a text, the JSON that shows the text to the model.
    answer: Callable[[str, str], dict[str, Any]]


def _additional_context(event: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


# Claude Code's dialect, which several other agents speak too.
COMMON_DIALECT = HookDialect("SessionStart", "cwd", _additional_context)


class Sighting(NamedTuple):
    """A store that exists on this machine, for whichever project."""

    store: Path
    # The folder that the agent worked in, which may be gone. None if it cannot be worked out.
    folder: str | None


def _no_sightings(project: Project) -> list[Sighting]:
    return []


def _no_folders() -> list[Path]:
    return []


def _no_stores(project: Project) -> list[Store]:
    return []


class Agent(NamedTuple):
    # Its command, which is also its name in `lore connect` and `lore context --for`.
    name: str
    title: str
    # What `lore connect` writes, or prints for the user to paste. None for a source alone.
    setup: "Callable[[Settings], Setup | Snippet] | None"
    # The `source_tool` of its memories, if it keeps any.
    source: str | None = None
    # Where two stores give a memory the same id, the earlier one wins.
    stores: Callable[[Project], list[Store]] = _no_stores
    # The environment variables that bear on its stores.
    variables: Sequence[str] = ()
    dialect: HookDialect = COMMON_DIALECT
    # All its stores outside working trees. The project only gives the settings.
    sightings: Callable[[Project], Iterable[Sighting]] = _no_sightings
    # Where it keeps notes that are about no one project. Lore reads them only if they are linked.
    user_folders: Callable[[], list[Path]] = _no_folders
    # What runs its hooks on Windows, "sh" or "powershell", and whether a hook has to name it.
    windows_shell: str = "sh"
    is_told_its_shell: bool = False
