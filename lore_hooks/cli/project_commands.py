"""The commands that reach beyond one repository: `projects`, `link`, `share` and `sync`."""

import os
import shlex
from collections.abc import Iterator, Sequence

import click

from lore_hooks import masking, recall
from lore_hooks.agents import linked
from lore_hooks.cli import options, output, progress
from lore_hooks.cli.options import complete_name
from lore_hooks.cli.output import style
from lore_hooks.installers import settings_edits
from lore_hooks.project import Project
from lore_hooks.recall import all_projects
from lore_hooks.recall.all_projects import ProjectSummary
from lore_hooks.state import last_sync, settings
from lore_hooks.state.settings import Link
from lore_hooks.sync import destination, exchange, git
from lore_hooks.sync.exchange import Choices, Outcome
from lore_hooks.sync.remote import Remote
from lore_hooks.util import spelling, text, times
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import sharing

MAX_LISTED = 20


@click.command()
@options.form
def projects_command(form: str) -> None:
    """List every project that has memories.

    \b
    lore projects
    lore search --all connection reset
    """
    project = options.load_project(None)
    with progress.spinner():
        found = all_projects.projects(project)
    if form == "json":
        output.json([one.record() for one in found])
    elif found:
        output.page(_project_lines(found))
    if not found:
        output.no_results(form, "No project has memories.")


def _project_lines(found: Sequence[ProjectSummary]) -> Iterator[str]:
    """Yield one row for each project. The path comes last, so that it is never truncated."""
    count_width = max(len(str(summary.memories)) for summary in found)
    sources_width = max(len(",".join(summary.sources)) for summary in found)
    for summary in found:
        cells = [
            str(summary.memories).rjust(count_width),
            style(times.short_age(summary.modified).rjust(4), dim=True),
            style(",".join(summary.sources).ljust(sources_width), fg="cyan"),
            style(text.one_line(summary.root), bold=True),
        ]
        if not summary.exists:
            cells.append(style("(gone)", fg="yellow"))
        yield "  ".join(cells)


@click.command()
@click.argument("target", required=False, metavar="[PATH]", type=click.Path(readable=False))
@click.option("--global", "everywhere", is_flag=True, help="For all projects.")
@click.option(
    "--folder", "as_folder", is_flag=True, help="Read a repository's own files as memories."
)
@click.option("--remove", is_flag=True, help="Remove the link with this path or label.")
@options.project
def link_command(
    target: str | None, everywhere: bool, as_folder: bool, remove: bool, path: str | None
) -> None:
    """Read another project's memories, or a folder of memories.

    Without PATH, it lists the links.

    \b
    lore link ../widget
    lore link .claude/memory
    lore link --global ~/notes
    """
    project = options.load_project(path)
    if target == "":
        raise click.UsageError("the PATH is empty")
    if not target:
        if remove or as_folder:
            raise click.UsageError("name the PATH")
        _print_links(project, everywhere)
    elif remove:
        for gone in settings_edits.remove_links(project, target, everywhere=everywhere):
            output.say(f"Removed the link {_describe_link(project, gone)}")
        recall.refresh(project)
    else:
        made = settings_edits.add_link(project, target, everywhere=everywhere, as_folder=as_folder)
        with progress.spinner():
            memories = recall.memories(project, bodies=False)
        number = sum(memory.linked_from == made.label for memory in memories)
        output.say(f"Linked {_describe_link(project, made)}")
        output.say(f"It adds {text.count(number, 'memory', 'memories')} here.")


def _print_links(project: Project, everywhere: bool) -> None:
    found = project.settings.global_links() if everywhere else project.settings.links()
    output.say(*[_describe_link(project, one) for one in found] or ["Nothing is linked."])
    linked.stores(project)  # This warns about links whose target is gone.


def _describe_link(project: Project, link: Link) -> str:
    scope = "all projects" if link.file == settings.user_file() else "this project"
    return f"{link.label}: the {link.kind} {linked.target(project, link)}, for {scope}"


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=complete_name)
@click.option(
    "--to", "folder", metavar="FOLDER", help="Its path or label, if several folders are linked."
)
@click.option("--force", is_flag=True, help="Replace a file that holds other text.")
@options.project
def share_command(
    names: tuple[str, ...], folder: str | None, force: bool, path: str | None
) -> None:
    """Copy memories into a linked folder.

    It refuses a memory that holds a secret, and commits nothing.

    \b
    lore share prefer-tabs
    lore share staging-db release-steps --to .claude/memory
    """
    project = options.load_project(path)
    link = _named_folder(project, folder) if folder else _only_folder(project)
    (store,) = linked.stores_of(project, link)
    # In a worktree, the copies belong in that worktree's next commit.
    checkout_folder = linked.candidate_paths(project, link)[-1]
    if os.path.isdir(checkout_folder):
        store = linked.folder_store(link, checkout_folder)
    copies, outcome = sharing.share(project, names, store, force=force)
    for copy in copies:
        if copy.new == copy.old:
            output.say(f"{copy.source.id} is already in {copy.path}")
        else:
            output.say(f"Copied {copy.source.id} to {copy.path}")
        if old_text := outcome.old_texts.get(copy.path.name):
            output.say(f"The text that it replaced is kept in {old_text.copy}")
    outcome.check()


def _named_folder(project: Project, folder: str) -> Link:
    """Return the link to the folder that has this path or label."""
    found = settings_edits.find_links(project, folder)
    if not found:
        command = shlex.join(["lore", "link", folder])
        raise LoreError(f"{folder} is not linked. Run `{command}` first.")
    if found[0].kind != settings.FOLDER:
        raise LoreError(f"{folder} is linked as a project, whose memories lore only reads.")
    return found[0]


def _only_folder(project: Project) -> Link:
    """Return the link to the only linked folder, or raise a usage error that lists the choices."""
    links = project.settings.links()
    # One folder may be linked both for this project and for all.
    folders: dict[str, Link] = {}
    for link in links:
        if link.kind == settings.FOLDER:
            folders.setdefault(spelling.canonical(linked.target(project, link)), link)
    if len(folders) == 1:
        return next(iter(folders.values()))
    if folders:
        lines = ["several folders are linked. Choose one with --to and its label:"]
        links = list(folders.values())
    else:
        lines = ["no folder is linked. Link one first, such as with `lore link .claude/memory`."]
        if links:
            lines.append("These are projects, whose memories lore only reads:")
    lines += [f"  {text.one_line(_describe_link(project, link))}" for link in links]
    raise click.UsageError("\n".join(lines))


@click.group(invoke_without_command=True)
@click.option("--all", "for_all", is_flag=True, help="Every project synced before, or held there.")
@options.dry_run
@click.option("--name", help="A name to know this project by, or its folder on the remote.")
@click.option("--restore", is_flag=True, help="Fetch back the memories that were deleted here.")
@click.option("--force", is_flag=True, help="Go on although most memories were deleted here.")
@options.project
@click.pass_context
def sync_command(
    ctx: click.Context,
    for_all: bool,
    dry_run: bool,
    name: str | None,
    restore: bool,
    force: bool,
    path: str | None,
) -> None:
    """Exchange the memories with your other machines.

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
    project = options.load_project(path)
    remote = destination.configured_remote(project)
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


@sync_command.command()
@click.argument("url")
@options.project
def init(url: str, path: str | None) -> None:
    """Name your private git repository for memories, once on each machine."""
    project = options.load_project(path)
    remote = Remote(destination.normalize_url(url))
    destination.refuse_own_address(project, remote.url)
    with remote.locked():
        remote.fetch()
        destination.refuse_own_commits(project, remote)
    settings_edits.write_setting(settings.user_file(), destination.SETTING, remote.url)
    output.say(
        f"`lore sync` in a project now exchanges its memories with {remote.url}",
        "Keep that repository private: it is not encrypted, and it keeps old versions for good.",
    )


@sync_command.command("status")
@options.project
def sync_status(path: str | None) -> None:
    """Say when this project was last synced, and what is waiting."""
    project = options.load_project(path)
    remote = destination.configured_remote(project)
    last = last_sync.read(project.id)
    when = times.ago(last.time) if last and last.time else "never"
    output.say(f"Remote:      {remote.url}", f"Last synced: {when}")
    destination.refuse_own_address(project, remote.url)
    with remote.locked():
        try:
            remote.fetch()
        except git.GitError as error:
            project.warn(f"this is against what was last fetched, because {error}")
            remote.look()
        _sync_one(project, remote, Choices(dry_run=True))


def _sync_one(project: Project, remote: Remote, choices: Choices) -> bool:
    """Sync one project and print the outcome. Return whether no file was held back."""
    outcome = exchange.sync(project, remote, choices)
    output.say(*_sync_lines(outcome, is_done=not choices.dry_run))
    for name, kind in sorted(outcome.refused.items()):
        project.warn(f"{masking.mask(name)} holds a secret ({kind}), so it is not sent")
    for name, cause in sorted(outcome.blocked.items()):
        project.warn(f"{name} was not received: {cause}")
    return not (outcome.refused or outcome.blocked)


def _sync_all(current: Project, remote: Remote, choices: Choices) -> bool:
    """Sync every project that the remote or this machine knows. Return whether all succeeded."""
    with progress.spinner("Looking for the projects"):
        roots, unmatched = destination.project_roots(current, remote)
    is_complete = True
    for root in roots:
        output.print_styled([output.style(root, bold=True)])
        try:
            project = options.load_project(root)
            destination.refuse_own_address(project, remote.url)
            is_complete &= _sync_one(project, remote, choices)
        except (OSError, LoreError) as error:
            output.notice(f"lore: {root}: {explain(error)}")
            is_complete = False
    if unmatched:
        output.say(f"Not found on this machine: {', '.join(unmatched)}.")
        output.say("Run `lore sync` once in each of those that you have current.")
    elif not roots:
        output.say("No project has been synced yet. Run `lore sync` in one.")
    return is_complete


def _sync_lines(outcome: Outcome, *, is_done: bool) -> Iterator[str]:
    """Yield a summary of what was exchanged, or of what would be unless `is_done`."""
    titles = ("Received", "Sent") if is_done else ("To receive", "To send")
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
