"""lore relevant."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress, render
from lore_hooks.search import subject


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option("--staged", is_flag=True, help="Use the staged change.")
@click.option("--unstaged", is_flag=True, help="Use the changes that are not staged yet.")
@click.option("--branch", is_flag=True, help="Use what changed since the default branch.")
@click.option("--about", metavar="TEXT", default="", help="What the change is for.")
@options.limit(help=f"Default: {recall.DEFAULT_RELEVANT}.")
@options.source
@options.project
@options.form
def relevant(
    paths: tuple[str, ...],
    staged: bool,
    unstaged: bool,
    branch: bool,
    about: str,
    limit: int | None,
    source: str | None,
    path: str | None,
    form: str,
) -> None:
    """Show what to know before touching some files.

    Without paths it uses the staged change, or else the unstaged one, or else the branch's.

    \b
    lore relevant src/auth/token.py
    lore relevant --branch
    lore relevant --about "retry failed uploads"
    """
    project = options.opened(path)
    change, used = subject.choose(
        project, paths, staged=staged, unstaged=unstaged, branch=branch, about=about
    )
    if not (paths or staged or unstaged or branch):
        _say_what_was_used(used)
    with progress.shown():
        found = recall.relevant(project, lambda: change, source)
    shown = found[: limit or recall.reminder_count(found)]
    if form == "json":
        output.json([one.memory.record() | one.extras() for one in shown])
    else:
        output.page(render.reasons(shown))
    if not shown:
        output.no_results(form, "No relevant memories.")
    output.note_if_cut(len(shown), len(found))


def _say_what_was_used(used: list[str]) -> None:
    if used:
        output.note("lore: using " + " and ".join(subject.TITLES[kind] for kind in used))
    else:
        output.note("lore: found no change; name some paths, or use --about")
