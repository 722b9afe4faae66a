"""lore setup."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from lore_hooks import agents, recall
from lore_hooks.cli import consent, options, output, progress
from lore_hooks.doctor import suggestions
from lore_hooks.memories.memory import INDEX
from lore_hooks.project import Project, open_project
from lore_hooks.util.errors import LoreError, explain

if TYPE_CHECKING:
    from lore_hooks.installers.setup_steps import Plan


@click.command()
@consent.yes
@options.dry_run
def setup(yes: bool, dry_run: bool) -> None:
    """Install the git hooks and connect your agents.

    It shows what it will do, and asks once. Run it in each repository; outside one, it only
    connects the agents. `lore uninstall` undoes it.

    \b
    lore setup
    lore setup --dry-run
    """
    from lore_hooks.installers import setup_steps

    if not yes and not dry_run:
        consent.need_terminal()
    plan = setup_steps.plan(open_project(read_only=True))
    output.say(*plan.found)
    if plan.steps:
        output.say("", "Lore will:")
        for step in plan.steps:
            output.say(f"  {step.title}", *(f"    {path}" for path in step.paths))
    if dry_run:
        _list_problems(plan)
        output.say("", "Nothing was changed (--dry-run).")
        return
    if plan.steps and not yes:
        consent.ask(default=True)
    output.say("")
    _carry_out(plan)
    if plan.layout.common_dir:
        try:
            _index(options.opened(None))
        except (LoreError, OSError) as error:
            plan.problems.append(f"The notes were not indexed: {explain(error)}")
    else:
        output.say("Next, run `lore setup` in a repository, to install its git hooks.")
    _list_problems(plan)
    if plan.problems:
        raise click.exceptions.Exit(1)


def _carry_out(plan: "Plan") -> None:
    from lore_hooks.installers import git_hooks

    if plan.layout.common_dir:
        git_hooks.make_known(plan.layout)
    left = list(plan.left_to_user)
    for step in plan.steps:
        try:
            step.run()
        except (LoreError, OSError) as error:
            plan.problems.append(f"{step.title}: {explain(error)}")
        else:
            output.say(step.done)
            left += step.left_to_user
    if not plan.steps:
        output.say("Nothing to change.")
    if left:
        output.say("", "Left for you:")
        for line in left:
            # An indented line is there to be pasted.
            if line.startswith(" "):
                output.verbatim(f"  {line}")
            else:
                output.say(f"  {line}")
    output.say("")


def _index(project: Project) -> None:
    from lore_hooks.cli import first_reminder

    with progress.shown("Indexing the notes"):
        notes = [note for note in recall.memories(project) if note.memory_type != INDEX]
        reminder = first_reminder.command(project, notes)
    if not notes:
        output.say("This repository has no notes yet. They appear as your agents save them.")
        output.say("To write one yourself, see `lore remember --help`.")
        output.verbatim(*suggestions.lines(project))
        return
    counts = Counter(note.source_tool for note in notes)
    sources = [f"{counts[source]} from {source}" for source in agents.SOURCES if counts[source]]
    output.say(f"Notes indexed: {', '.join(sources)}.", "", "Try:")
    if reminder:
        output.verbatim(f"  {reminder}")
    output.say("  lore list")


def _list_problems(plan: "Plan") -> None:
    if plan.problems:
        output.note("", "Not set up. Mend this, and run `lore setup` again:")
        output.note(*(f"  {problem}" for problem in plan.problems))
