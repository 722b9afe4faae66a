"""lore completion."""

import click
from click.shell_completion import get_completion_class

from lore_hooks.cli import output


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script for shell completion.

    \b
    eval "$(lore completion bash)"
    lore completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    root = click.get_current_context().find_root().command
    output.verbatim(completer(root, {}, "lore", "_LORE_COMPLETE").source())
