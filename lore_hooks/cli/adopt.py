"""lore adopt."""

import click

from lore_hooks.cli import options, output
from lore_hooks.util import text
from lore_hooks.writer import adopt as adoption
from lore_hooks.writer.changes import Outcome


@click.command()
@click.argument("store", type=click.Path())
@options.dry_run
@options.project
def adopt(store: str, dry_run: bool, path: str | None) -> None:
    """Copy an orphaned store into the current one.

    STORE is the old memory folder, or the repository's old path. Nothing is overwritten, and
    the original stays.

    \b
    lore adopt ~/code/old-name --dry-run
    """
    project = options.opened(path)
    source = adoption.find_source(project, store)
    outcome = Outcome()
    if dry_run:
        plan = adoption.plan(project, source)
        copied = "Would copy"
        gained = "would gain"
    else:
        plan, outcome = adoption.adopt(project, source)
        copied = "Copied"
        gained = "gained"
    number = text.count(len(plan.copies), "memory", "memories")
    output.say(f"{copied} {number} from {plan.source.folder} to {plan.store.folder}")
    for copy in plan.copies:
        line = f"  {copy.name}"
        if copy.name[: -len(".md")] != copy.key:
            line += f" ({copy.key}.md is taken by other text)"
        output.say(line)
    if not plan.copies and not plan.lines and not outcome.failures:
        output.say("It holds nothing that has not been adopted already.")
    if plan.lines:
        output.say(f"MEMORY.md {gained} {text.count(len(plan.lines), 'line')}.")
    outcome.check()
