"""What lore knows about one agent."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lore_hooks.memories.store import Store
from lore_hooks.project import Project


def _no_stores(project: Project) -> list[Store]:
    return []


class Agent(NamedTuple):
    # Its command, which is also its name in `lore connect` and `lore context --for`.
    name: str
    title: str
    # The `source_tool` of its memories, if it keeps any.
    source: str | None = None
    # Where two stores give a memory the same id, the earlier one wins.
    stores: Callable[[Project], list[Store]] = _no_stores
    # The environment variables that bear on its stores.
    variables: Sequence[str] = ()
