"""What `lore context` does for a person or a pipe, without click."""

from lore_hooks.cli import opening, output
from lore_hooks.hooks.agent import start_up


def show(*, path: str | None = None, agent: str | None = None, allow_write: bool = False) -> None:
    with opening.opened(path, outbound=True) as project:
        index = start_up.index(project, agent, writable=allow_write)
        if index:
            output.verbatim(index.rstrip("\n"))
