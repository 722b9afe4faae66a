"""lore connect."""

import click

from lore_hooks import agents
from lore_hooks.agents.setup import Snippet
from lore_hooks.cli import options, output
from lore_hooks.project import locate
from lore_hooks.state import settings

_HELP = f"""Let an agent read the memories.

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
def connect(agent: str | None, dry_run: bool, remove: bool, allow_write: bool) -> None:
    from lore_hooks.installers import connect as connection

    configured = settings.load(locate(None).common_dir)
    if not agent:
        if remove or allow_write:
            raise click.UsageError("name the AGENT")
        for name, known in connection.setups(configured).items():
            output.say(f"{name:10}{connection.status(name, known)}")
        return
    title = agents.BY_NAME[agent].title
    setup = agents.BY_NAME[agent].setup(configured)
    commands = connection.commands(agent, allow_write=allow_write)
    if isinstance(setup, Snippet):
        if remove:
            output.note(f"Delete this from {setup.file}:")
        else:
            output.note(f"Add this to {setup.file}:")
        output.say(connection.snippet_text(setup, commands))
        return
    wanted = None
    if not remove:
        wanted = commands
    plans = connection.plan(setup, wanted)
    if not dry_run:
        connection.apply(plans)
    verb = _verb(remove, dry_run)
    for plan in plans:
        output.say(f"{verb} {' and '.join(plan.what)} in {plan.path}")
        if dry_run:
            output.say(*(f"  {line}" for line in plan.changed_lines()))
    if remove:
        if not plans:
            output.say(f"Nothing to change: {title} is not connected.")
        return
    _say_what_follows(title, list(setup.left_to_user), bool(plans), allow_write)


def _verb(remove: bool, dry_run: bool) -> str:
    if remove and dry_run:
        return "Would remove"
    if remove:
        return "Removed"
    if dry_run:
        return "Would set up"
    return "Set up"


def _say_what_follows(title: str, steps: list[str], changed: bool, allow_write: bool) -> None:
    if changed:
        steps.insert(0, f"Start {title} anew.")
    else:
        output.say(f"Nothing to change: {title} is already connected.")
    if allow_write:
        output.say(f"{title} may read the memories, and may also save and delete them.")
    else:
        output.say(f"{title} may read the memories, and may not change them (--allow-write).")
    if steps:
        output.say("Left for you:")
        for step in steps:
            output.say(f"  {step}")
