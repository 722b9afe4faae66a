"""lore sync."""

from collections.abc import Iterator

import click

from lore_hooks import masking, recall
from lore_hooks.cli import options, output, progress
from lore_hooks.installers import settings_file
from lore_hooks.project import Project
from lore_hooks.state import last_sync, settings
from lore_hooks.sync import destination, everywhere, exchange, git
from lore_hooks.sync.exchange import Choices, Outcome
from lore_hooks.sync.remote import Remote
from lore_hooks.util import text, times
from lore_hooks.util.errors import LoreError, explain

MAX_LISTED = 20


@click.group(invoke_without_command=True)
@click.option("--all", "for_all", is_flag=True, help="Every project synced before, or held there.")
@options.dry_run
@click.option("--name", help="A name to know this project by, or its folder on the remote.")
@click.option("--restore", is_flag=True, help="Fetch back the notes that were deleted here.")
@click.option("--force", is_flag=True, help="Go on although most notes were deleted here.")
@options.project
@click.pass_context
def sync(
    ctx: click.Context,
    for_all: bool,
    dry_run: bool,
    name: str | None,
    restore: bool,
    force: bool,
    path: str | None,
) -> None:
    """Exchange the notes with your other machines.

    \b
    lore sync init git@example.com:dev/notes.git
    lore sync
    lore sync --all --dry-run
    """
    if ctx.invoked_subcommand:
        if any([for_all, dry_run, name, restore, force, path]):
            raise click.UsageError(f"these options do not go before {ctx.invoked_subcommand}")
        return
    if force and (restore or for_all):
        raise click.UsageError("--force goes with neither --restore nor --all")
    if name is not None and (for_all or not name.strip()):
        raise click.UsageError("--name takes a name for one project")
    choices = Choices(name, dry_run, force, restore)
    project = options.opened(path)
    remote = destination.of(project)
    # The history is recorded even if the remote turns out to be unreachable.
    recall.refresh(project)
    if not for_all:
        destination.refuse_own_address(project, remote.url)
    with remote.locked():
        remote.fetch()
        if for_all:
            is_complete = _sync_all(project, remote, choices)
        else:
            is_complete = _sync_one(project, remote, choices)
    ctx.exit(int(not is_complete))


def _sync_one(project: Project, remote: Remote, choices: Choices) -> bool:
    outcome = exchange.sync(project, remote, choices)
    output.say(*_lines(outcome, is_done=not choices.dry_run))
    for name, kind in sorted(outcome.refused.items()):
        project.warn(f"{masking.mask(name)} holds a secret ({kind}), so it is not sent")
    for name, cause in sorted(outcome.blocked.items()):
        project.warn(f"{name} was not received: {cause}")
    return not (outcome.refused or outcome.blocked)


def _sync_all(here: Project, remote: Remote, choices: Choices) -> bool:
    with progress.shown("Looking for the projects"):
        roots, unmatched = everywhere.roots(here, remote)
    is_complete = True
    for root in roots:
        output.styled([output.style(root, bold=True)])
        try:
            project = options.opened(root)
            destination.refuse_own_address(project, remote.url)
            is_complete &= _sync_one(project, remote, choices)
        except (OSError, LoreError) as error:
            output.note(f"lore: {root}: {explain(error)}")
            is_complete = False
    if unmatched:
        output.say(f"Not found on this machine: {', '.join(unmatched)}.")
        output.say("Run `lore sync` once in each of those that you have here.")
    elif not roots:
        output.say("No project has been synced yet. Run `lore sync` in one.")
    return is_complete


def _lines(outcome: Outcome, *, is_done: bool) -> Iterator[str]:
    titles = ("To receive", "To send")
    if is_done:
        titles = ("Received", "Sent")
    for title, changes in zip(titles, (outcome.received, outcome.sent), strict=True):
        if changes:
            yield f"{title}: {text.count(len(changes), 'file')}"
        # Deletions come first, so that a long list hides none of them behind additions.
        names = sorted(changes, key=lambda name: (changes[name] != "deleted", name))
        for name in names[:MAX_LISTED]:
            yield f"  {changes[name]:8}{name}"
        if len(names) > MAX_LISTED:
            yield f"  and {len(names) - MAX_LISTED} more"
    for name, copy in outcome.copies.items():
        yield f"Conflict: {name} was changed on both sides. This machine's text goes to {copy}."
    for name in outcome.revived:
        yield f"{name} was deleted on one side and edited on the other, so it stays."
    if not outcome.received and not outcome.sent:
        yield "Nothing to exchange."


@sync.command()
@click.argument("url")
@options.project
def init(url: str, path: str | None) -> None:
    """Name your private git repository for notes, once on each machine."""
    project = options.opened(path)
    remote = Remote(destination.spelled(url))
    destination.refuse_own_address(project, remote.url)
    with remote.locked():
        remote.fetch()
        destination.refuse_own_commits(project, remote)
    settings_file.put(settings.user_file(), destination.SETTING, remote.url)
    output.say(
        f"`lore sync` in a project now exchanges its notes with {remote.url}",
        "Keep that repository private: it is not encrypted, and it keeps old versions for good.",
    )


@sync.command()
@options.project
def status(path: str | None) -> None:
    """Say when this project was last synced, and what is waiting."""
    project = options.opened(path)
    remote = destination.of(project)
    last = last_sync.read(project.id)
    when = "never"
    if last and last.time:
        when = times.ago(last.time)
    output.say(f"Remote:      {remote.url}", f"Last synced: {when}")
    destination.refuse_own_address(project, remote.url)
    with remote.locked():
        try:
            remote.fetch()
        except git.GitError as error:
            project.warn(f"this is against what was last fetched, because {error}")
            remote.look()
        _sync_one(project, remote, Choices(dry_run=True))
