"""lore hooks."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress
from lore_hooks.installers import git_hooks, hook_status, jujutsu, pre_commit
from lore_hooks.project import locate
from lore_hooks.util.errors import LoreError, explain


@click.group()
def hooks() -> None:
    """Install, remove and check the git hooks."""


@hooks.command()
@click.option("--via", type=click.Choice(["git", "pre-commit"]), default="git", show_default=True)
@click.option("--repo", metavar="URL", help="Where pre-commit gets lore from.")
@click.option("--rev", metavar="REV", help="The tag or commit that pre-commit pins.")
@options.project
def install(via: str, repo: str | None, rev: str | None, path: str | None) -> None:
    """Show memories on a branch switch and at commit time.

    Plain git hooks are the fastest, and change no tracked file.

    \b
    lore hooks install
    lore hooks install --via pre-commit
    """
    if via == "pre-commit":
        with progress.shown("Installing through pre-commit"):
            report = pre_commit.install(locate(path), repo, rev)
        output.verbatim(*report)
        if jujutsu.workspace(locate(path)):
            output.say(jujutsu.NO_HOOKS)
    elif repo or rev:
        raise click.UsageError("--repo and --rev go with --via pre-commit")
    else:
        output.verbatim(*git_hooks.install(locate(path)))
    # The first hook has a time limit, which a large store would use up.
    try:
        with progress.shown("Indexing the notes"):
            recall.refresh(options.opened(path))
    except (LoreError, OSError) as error:
        output.warn([f"the notes were not indexed: {explain(error)}"])


@hooks.command()
@click.option("--via", type=click.Choice(["git", "pre-commit"]), help="Only this route.")
@options.project
def uninstall(via: str | None, path: str | None) -> None:
    """Remove lore's hooks, and nothing else."""
    layout = locate(path)
    found_any = False
    for route, installer in (("git", git_hooks), ("pre-commit", pre_commit)):
        if via in (None, route):
            lines = installer.uninstall(layout)
            output.say(*lines)
            if lines:
                found_any = True
    if not found_any:
        output.say("lore's hooks are not installed here.")


@hooks.command()
@options.project
def status(path: str | None) -> None:
    """Say what is installed, and what would stop it from firing."""
    project = options.opened(path)
    for hook in hook_status.statuses(project):
        output.say(f"{hook.stage}: {hook.summary}")
        for line in hook.problems + hook.conflicts + hook.notes:
            output.say(f"  {line}")
    if jujutsu.workspace(project.layout):
        output.say(jujutsu.NO_HOOKS)
