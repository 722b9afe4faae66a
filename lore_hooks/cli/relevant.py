"""lore relevant."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, render
from lore_hooks.search import subject


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option("--staged", is_flag=True, help="Use the staged change.")
@click.option("--branch", is_flag=True, help="Use what changed since the default branch.")
@options.limit(default=recall.DEFAULT_RELEVANT)
@options.source
@options.project
@options.form
def relevant(
    paths: tuple[str, ...],
    staged: bool,
    branch: bool,
    limit: int,
    source: str | None,
    path: str | None,
    form: str,
) -> None:
    """Show what to know before touching some files.

    Without paths it uses the staged change, or else the branch's.

    \b
    lore relevant src/auth/token.py
    lore relevant --branch
    """
    project = options.opened(path)
    found = recall.relevant(
        project, lambda: subject.requested(project, paths, staged=staged, branch=branch), source
    )
    shown = found[:limit]
    if form == "json":
        output.json([one.memory.record() | one.extras() for one in shown])
    else:
        output.styled(render.reasons(shown))
    if not shown:
        output.no_results(form, "No relevant memories.")
    output.note_if_cut(len(shown), len(found))
