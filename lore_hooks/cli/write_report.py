"""What remember, forget and restore print about their change."""

from lore_hooks.cli import output
from lore_hooks.writer import saving


def show(result: saving.Result) -> None:
    action = result.action[:1].upper() + result.action[1:]
    output.say(f"{action} {result.id} ({result.path})")
    if result.shown:
        output.verbatim("", result.shown)
    if result.undo:
        output.verbatim("", f"To get the old text back: {result.undo}")
