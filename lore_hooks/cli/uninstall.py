"""lore uninstall."""

from typing import TYPE_CHECKING

import click

from lore_hooks.cli import consent, options, output
from lore_hooks.project import locate

if TYPE_CHECKING:
    from lore_hooks.installers.uninstall import Removal


@click.command()
@click.option("--purge", is_flag=True, help="Also delete lore's data, with the history of notes.")
@consent.yes
@options.dry_run
def uninstall(purge: bool, yes: bool, dry_run: bool) -> None:
    """Remove lore from every repository and agent.

    The agents' own notes always stay.

    \b
    lore uninstall --dry-run
    lore uninstall --purge
    """
    from lore_hooks.installers import uninstall as installers_uninstall

    if not yes and not dry_run:
        consent.need_terminal()
    planned = installers_uninstall.plan(locate(None), purge=purge)
    _show(planned, purge)
    if planned.steps and not dry_run:
        if not yes:
            consent.ask(default=False)
        output.say("")
        for step in planned.steps:
            with planned.going_on(""):
                output.say(*step.run())
    if planned.problems:
        output.note("Lore cannot remove these:")
        output.note(*(f"  {problem}" for problem in dict.fromkeys(planned.problems)))
    if dry_run:
        output.say("Nothing was changed (--dry-run).")
    elif planned.problems:
        raise click.exceptions.Exit(1)
    else:
        output.say("", "Restart any running agent. Then remove the program itself, such as with:")
        output.say("  pipx uninstall lore-hooks")


def _show(planned: "Removal", purge: bool) -> None:
    if planned.steps:
        output.say("Lore will:", *(f"  {step.title}" for step in planned.steps))
    else:
        output.say("Lore found nothing that it can remove.")
    for root in planned.gone:
        output.say(f"{root} is gone. If it was moved, run this command in its new place too.")
    for path in planned.kept:
        output.say(f"{path} stays, because lore did not make it.")
    if not purge:
        output.say("Lore's settings, cache and history of notes stay. --purge deletes them.")
    elif planned.steps:
        output.say("The history of your notes goes too: nothing can be restored afterwards.")
        output.say("So do lore's settings, cues, mutes and drafts. The agents' own notes stay.")
