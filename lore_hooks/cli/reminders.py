"""lore reminders."""

import click

from lore_hooks.cli import options, output
from lore_hooks.cli.output import style
from lore_hooks.memories.memory import masked_id, rfc3339
from lore_hooks.state import mutes, reminder_log
from lore_hooks.state.reminder_log import Showing
from lore_hooks.util import text, times

_AFTER = {"prompt": "a prompt", "read": "a read", "edit": "an edit", "shell": "a command"}


@click.command()
@click.option("-n", "--limit", type=click.IntRange(min=1), default=20, show_default=True)
@click.option("-f", "--format", "form", type=click.Choice(["text", "json"]), default="text")
@options.project
def reminders(limit: int, form: str, path: str | None) -> None:
    """List the notes that were lately shown to agents, and why.

    \b
    lore reminders
    lore mute staging-db        never show that one again
    """
    project = options.opened(path)
    found = reminder_log.read(project.id)
    muted = {masked_id(memory_id) for memory_id in mutes.read(project.id)}
    if not project.settings["agents.remind"]:
        project.warn("reminders are off. `lore config set agents.remind true` turns them on.")
    if not found:
        message = "No note was shown lately. `lore connect` says which agents have reminders."
        output.no_results(form, message)
    if form == "json":
        output.json([_record(one, one.id in muted) for one in found[:limit]])
    else:
        for one in found[:limit]:
            output.styled(_lines(one, one.id in muted))
    output.note_if_cut(limit, len(found))


def _record(one: Showing, is_muted: bool) -> dict[str, object]:
    return {**one._asdict(), "time": rfc3339(one.time), "muted": is_muted}


def _lines(one: Showing, is_muted: bool) -> list[str]:
    agent = one.agent or "an agent"
    facts = f"to {agent}, {times.ago(one.time)}, after {_AFTER.get(one.after, one.after)}"
    if is_muted:
        facts += " (now muted)"
    heading = style(text.one_line(one.id), bold=True) + "  " + style(text.one_line(facts))
    return [heading, style(f"  {text.one_line(one.reason)}", dim=True)]
