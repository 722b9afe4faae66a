"""lore connect."""

import click

from lore_hooks import agents
from lore_hooks.agents.setup import Snippet
from lore_hooks.cli import options, output
from lore_hooks.project import locate
from lore_hooks.state import settings

_HELP = f"""Let an agent read the memories, and be reminded of them.

AGENT is one of {", ".join(agents.BY_NAME)}. For an editor it prints a snippet to paste.
Without one, it shows which are installed and connected.

\b
lore connect codex --dry-run
lore connect gemini --allow-write
"""


@click.command(help=_HELP)
@click.argument("agent", required=False, type=click.Choice(list(agents.BY_NAME)), metavar="[AGENT]")
@options.dry_run
@click.option("--remove", is_flag=True, help="Disconnect the agent.")
@click.option("--allow-write", is_flag=True, help="Let it save and delete memories.")
@click.option("--no-reminders", is_flag=True, help="Show it no notes as it reads and edits files.")
def connect(
    agent: str | None, dry_run: bool, remove: bool, allow_write: bool, no_reminders: bool
) -> None:
    from lore_hooks.installers import connect as connection

    configured = settings.load(locate(None).common_dir)
    if not agent:
        if remove or allow_write or no_reminders:
            raise click.UsageError("name the AGENT")
        for name, known in connection.setups(configured).items():
            output.say(f"{name:10}{connection.status(name, known)}")
        return
    title = agents.BY_NAME[agent].title
    make_setup = agents.BY_NAME[agent].setup
    assert make_setup
    setup = make_setup(configured)
    if isinstance(setup, Snippet):
        commands = connection.commands(agent, allow_write=allow_write, reminders=False)
        if remove:
            output.note(f"Delete this from {setup.file}:")
        else:
            output.note(f"Add this to {setup.file}:")
        output.verbatim(connection.snippet_text(setup, commands))
        return
    wanted = None
    if not remove:
        wanted = connection.commands(agent, allow_write=allow_write, reminders=not no_reminders)
    plans = connection.plan(setup, wanted)
    if not dry_run:
        connection.apply(plans)
    set_up, removed = "Set up", "Removed"
    if dry_run:
        set_up, removed = "Would set up", "Would remove"
    for plan in plans:
        if plan.added:
            output.say(f"{set_up} {_listed(plan.added)} in {plan.path}")
        if plan.removed:
            output.say(f"{removed} {_listed(plan.removed)} in {plan.path}")
        if dry_run:
            output.verbatim(*(f"  {line}" for line in plan.changed_lines()))
    if remove:
        if not plans:
            output.say(f"Nothing to change: {title} is not connected.")
        return
    _say_what_follows(title, list(setup.left_to_user), bool(plans), allow_write)


def _listed(things: list[str]) -> str:
    *others, last = things
    if not others:
        return last
    return f"{', '.join(others)} and {last}"


def _say_what_follows(title: str, steps: list[str], changed: bool, allow_write: bool) -> None:
    if changed:
        steps.insert(0, f"Start {title} anew.")
    else:
        output.say(f"Nothing to change: {title} is already connected.")
    if allow_write:
        output.say(f"{title} may read the memories, and may also save and delete them.")
    else:
        output.say(f"{title} may read the memories. To let it change them, add --allow-write.")
    if steps:
        output.say("Left for you:")
        for step in steps:
            output.say(f"  {step}")
