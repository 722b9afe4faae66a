"""The commands that tune the reminders: `reminders` and `mute`."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output
from lore_hooks.cli.options import complete_name
from lore_hooks.cli.output import style
from lore_hooks.memories import memory
from lore_hooks.memories.memory import masked_id, rfc3339
from lore_hooks.state import marks, reminder_log
from lore_hooks.state.reminder_log import Entry
from lore_hooks.util import text, times

_TRIGGER_NAMES = {
    "prompt": "after a prompt",
    "read": "after a read",
    "edit": "after an edit",
    "shell": "after a command",
    "commit": "on a commit",
    "switch": "on a branch switch",
}
_REFUSAL_NAMES = {"edit": "refused an edit", "shell": "refused a command"}


@click.command()
@click.option("-n", "--limit", type=click.IntRange(min=1), default=20, show_default=True)
@click.option("-f", "--format", "form", type=click.Choice(["text", "json"]), default="text")
@options.project
def reminders_command(limit: int, form: str, path: str | None) -> None:
    """List the memories that were lately shown, and why.

    It covers agents and git hooks, and the calls that the guard refused.

    \b
    lore reminders
    lore mute staging-db        never show that one again
    """
    project = options.load_project(path)
    found = reminder_log.read(project.id)
    muted = {masked_id(memory_id) for memory_id in marks.muted_ids(project.id)}
    if not project.settings.agents_remind:
        project.warn("reminders are off. `lore config set agents.remind true` turns them on.")
    if not found:
        message = "No memory was shown lately. `lore connect` says which agents have reminders."
        output.no_results(form, message)
    if form == "json":
        output.json([_reminder_record(one, one.id in muted) for one in found[:limit]])
    else:
        for one in found[:limit]:
            output.print_styled(_reminder_lines(one, one.id in muted))
    output.report_truncation(limit, len(found))


def _reminder_record(entry: Entry, is_muted: bool) -> dict[str, object]:
    return {**entry._asdict(), "time": rfc3339(entry.time), "muted": is_muted}


def _reminder_lines(entry: Entry, is_muted: bool) -> list[str]:
    reader = "in git" if entry.agent == reminder_log.GIT else f"to {entry.agent or 'an agent'}"
    trigger = _TRIGGER_NAMES.get(entry.after, f"after {entry.after}")
    if entry.form == reminder_log.REFUSAL:
        trigger = _REFUSAL_NAMES.get(entry.after, "refused a call")
    facts = f"{reader}, {times.ago(entry.time)}, {trigger}"
    if entry.form == reminder_log.LINE and entry.agent != reminder_log.GIT:
        facts += ", as a line"
    if is_muted:
        facts += " (now muted)"
    heading = style(text.one_line(entry.id), bold=True) + "  " + style(text.one_line(facts))
    return [heading, style(f"  {text.one_line(entry.reason)}", dim=True)]


@click.command()
@click.argument("name", required=False, shell_complete=complete_name)
@click.option("--undo", is_flag=True, help="Let the memory be a reminder again.")
@options.project
def mute_command(name: str | None, undo: bool, path: str | None) -> None:
    """Keep a memory out of every reminder, or list the muted memories.

    A muted memory stays in lists and in search.

    \b
    lore mute staging-db
    lore mute staging-db --undo
    """
    if undo and name is None:
        raise click.UsageError("--undo needs the NAME of a memory.")
    project = options.load_project(path)
    memories = recall.memories(project, bodies=False, sections=True)
    problem = marks.mutes_problem(project.id)
    if problem:
        project.warn(problem)
    muted = marks.muted_ids(project.id)
    if name is None:
        ids = [text.one_line(one.id) for one in memories if one.id in muted]
        output.say(*ids or ["No memory is muted."])
        return
    found = memory.named(memories, name)
    if not undo:
        marks.mute(project.id, found.id)
        output.say(f"Muted {found.id}. It stays in lists and search.")
    elif found.id in muted:
        marks.unmute(project.id, found.id)
        output.say(f"Unmuted {found.id}.")
    else:
        output.say(f"{found.id} is not muted.")
