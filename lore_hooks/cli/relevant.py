"""lore relevant."""

from typing import BinaryIO

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress, render
from lore_hooks.git.change import Change
from lore_hooks.search import change, git_changes
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

MAX_DIFF_BYTES = 16 * 1024 * 1024


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option("--staged", is_flag=True, help="Use the staged change.")
@click.option("--unstaged", is_flag=True, help="Use the changes that are not staged yet.")
@click.option("--branch", is_flag=True, help="Use what changed since the default branch.")
@click.option(
    "--range", "revisions", metavar="A...B", help="Use what changed in a range, or in one commit."
)
@click.option(
    "--diff",
    "diff_file",
    metavar="FILE",
    type=click.File("rb"),
    help="Use a unified diff. - is standard input.",
)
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
    revisions: str | None,
    diff_file: BinaryIO | None,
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
    lore relevant --range origin/main...HEAD
    git show | lore relevant --diff -
    lore relevant --about "retry failed uploads"
    """
    project = options.opened(path)
    change, used = git_changes.choose(
        project,
        paths,
        staged=staged,
        unstaged=unstaged,
        branch=branch,
        revisions=revisions,
        diff=_read_diff(diff_file) if diff_file else None,
        about=about,
    )
    if not (paths or staged or unstaged or branch or revisions or diff_file):
        _say_what_was_used(used, could_look=not project.warnings)
    elif (revisions or diff_file) and not change.paths:
        output.note(
            f"lore: no file changes in {git_changes.TITLES['range' if revisions else 'diff']}"
        )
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


def _read_diff(file: BinaryIO) -> Change:
    data = file.read(MAX_DIFF_BYTES + 1)
    try:
        if len(data) > MAX_DIFF_BYTES:
            raise LoreError(f"it is larger than {MAX_DIFF_BYTES >> 20} MB. Use --range instead")
        # A return by itself belongs to a line of the diff, so only CRLF counts as a line end.
        return change.from_text(Document.of(data).original.replace("\r\n", "\n"))
    except (LoreError, ValueError) as error:
        raise LoreError(f"{file.name} cannot be used: {error}.") from None


def _say_what_was_used(used: list[str], *, could_look: bool) -> None:
    if used:
        output.note("lore: using " + " and ".join(git_changes.TITLES[kind] for kind in used))
    elif could_look:
        output.note("lore: found no change; name some paths, or use --about")
