"""The commands that read memories: `list`, `memories`, `search`, `show` and `relevant`.

The doctor's modules load the writer and the installers, which would slow down every search. So
they are imported only where a list needs their hints.
"""

from typing import Any, BinaryIO

import click

from lore_hooks import agents, recall
from lore_hooks.agents import shared
from lore_hooks.cli import options, output, progress, render
from lore_hooks.cli.options import complete_name
from lore_hooks.history import lookup
from lore_hooks.memories import memory
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.recall import all_projects as recall_all_projects
from lore_hooks.recall import staleness
from lore_hooks.search import git_changes
from lore_hooks.semantic import vectors
from lore_hooks.state import shown
from lore_hooks.util import text

DEFAULT_LIMIT = 10


@click.command()
@options.project
@options.form
@options.kind
@options.source
@options.sort
@options.all_projects
@click.option("--more", is_flag=True, help="Only those that a branch summary had no room for.")
def list_command(more: bool, **given: Any) -> None:
    """List the memories, one on each line.

    \b
    lore list --sort updated
    lore list --type feedback
    """
    if not more:
        click.get_current_context().invoke(memories_command, brief=True, **given)
    elif given["all_projects"] or given["kind"] or given["source"] or given["sort"] != "name":
        raise click.UsageError("--more cannot be combined with --all, --type, --source or --sort.")
    else:
        _list_left_out(options.load_project(given["path"]), given["form"])


def _list_left_out(project: Project, form: str) -> None:
    """Print the memories that the last "and N more" of a branch summary stood for."""
    with progress.spinner():
        found = shown.left_out(project.layout, recall.memories(project, sections=True))
    entries = found.entries if found else []
    if form == "json":
        output.json([one.record() | {"label": label} for label, one in entries])
    elif found and entries:
        output.page(render.left_out_list(found.branch, entries))
    if not found:
        output.no_results(form, "No branch summary in this worktree has left anything out.")
    elif found.gone:
        gone = text.count(found.gone, "memory", "memories")
        output.notice(f"lore: {gone} that the summary left out can no longer be found")


@click.command()
@options.project
@options.form
@options.kind
@options.source
@options.sort
@options.all_projects
@click.option("--brief", is_flag=True, help="One line for each memory.")
def memories_command(
    path: str | None,
    form: str,
    kind: str | None,
    source: str | None,
    sort: str,
    all_projects: bool,
    brief: bool,
) -> None:
    """Print all the memories in full.

    \b
    lore memories --brief
    lore memories --type feedback --format json
    """
    project = options.load_project(path)
    with progress.spinner():
        if all_projects:
            found = recall_all_projects.memories(project, kind, source)
        else:
            found = recall.memories(project, kind, source)
    _print_memories(found, form, sort, brief)
    if not found and all_projects:
        output.no_results(form, "No memories found in any project.")
    elif not found:
        output.no_results(form, _no_memories_message(project, kind, source))
    elif form != "json" and not (all_projects or kind or source):
        from lore_hooks.doctor import suggestions

        output.notice(*suggestions.related_folder_hints(project))


def _print_memories(found: list[Memory], form: str, sort: str, brief: bool) -> None:
    if sort == "updated":
        found.sort(key=lambda memory: -memory.modified)
    elif form == "json":
        found.sort(key=lambda memory: memory.name.casefold())
    if form == "json":
        output.json([memory.record() for memory in found])
    else:
        # Each source of each project has a section of its own.
        found.sort(key=lambda one: (one.project_path, agents.SOURCES.index(one.source_tool)))
        output.page(render.memory_list(found, brief=brief))


def _no_memories_message(project: Project, kind: str | None, source: str | None) -> str:
    """Return the message for an empty list, with where lore looked and what to try."""
    from lore_hooks.doctor import store_checks, suggestions

    if kind or source not in (None, shared.SOURCE):
        wanted = ""
        if kind:
            wanted += f" of type {kind}"
        if source:
            wanted += f" from {source}"
        return f"No memories{wanted} found for {project.root}."
    lines = [f"No memories found for {project.root}."]
    lines += [f"Looked in {store.folder}" for store in agents.find_stores(project)]
    off = project.settings.sources_off
    if off:
        lines.append(f"The setting sources.off turns off {', '.join(off)}.")
    for orphan in store_checks.find_orphaned_stores(project):
        lines += [f"An orphaned store may be this project's: {orphan.detail}.", orphan.remedy]
    lines += suggestions.link_hints(project)
    return "\n".join(lines)


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--words", "words_only", is_flag=True, help="Match words alone, not meaning.")
@click.option("--all", "all_projects", is_flag=True, help="Search every project.")
@options.limit(default=DEFAULT_LIMIT)
@options.kind
@options.source
@options.project
@options.form
def search_command(
    query: tuple[str, ...],
    words_only: bool,
    all_projects: bool,
    limit: int,
    kind: str | None,
    source: str | None,
    path: str | None,
    form: str,
) -> None:
    """Find memories by a question, words or a path.

    \b
    lore search why do we pin the rust toolchain
    lore search '"connection reset"' staging
    lore search --all flaky test
    lore search -- --no-verify
    """
    words = " ".join(query).strip()
    if not words:
        raise click.UsageError("the query is empty")
    project = options.load_project(path)
    find = recall_all_projects.search if all_projects else recall.search
    with progress.spinner("Searching"):
        hits, total, lacks_vectors = find(
            project, words, limit, kind=kind, source=source, words_only=words_only
        )
    if form == "json":
        output.json([hit.memory.record() | hit.extras() for hit in hits])
    else:
        output.page(render.search_results(hits, with_projects=all_projects))
    if not hits:
        output.no_results(form, "No memories match.")
    output.report_truncation(len(hits), total)
    if lacks_vectors:
        _embed_missing(project)


def _embed_missing(project: Project) -> None:
    """Embed the memories that lack vectors, on a terminal only: a pipe would have to wait."""
    folder = vectors.model_folder(project)
    if not folder or not output.is_terminal():
        return
    # The warnings concern the results, so print them before the wait, and not again after it.
    printed = list(project.warnings)
    output.warn(printed)
    try:
        progress.embed_all(project, folder)
    finally:
        project.warnings = [warning for warning in project.warnings if warning not in printed]


@click.command()
@click.argument("name", shell_complete=complete_name)
@options.at
@options.project
@options.form
@options.source
def show_command(
    name: str, at: str | None, path: str | None, form: str, source: str | None
) -> None:
    """Show one memory.

    NAME is its name, file stem or id, or the beginning of one.

    \b
    lore show auth-flow
    lore show auth-flow --at yesterday
    """
    project = options.load_project(path)
    if at is None:
        with progress.spinner():
            memories = recall.memories(project, source=source, sections=True)
        found = memory.named(memories, name, or_prefix=True)
        outdated = staleness.reasons(project, [found]).get(found.id)
    else:
        outdated = None
        with progress.spinner(), recall.history(project) as db:
            found = lookup.load_memory(
                project, db, lookup.version_at(lookup.find_versions(db, name, source), at)
            )
    if form == "json":
        output.json(found.record() | staleness.extras(outdated))
    else:
        output.page(render.memory_details(found, outdated))


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@options.change
@click.option("--about", metavar="TEXT", default="", help="What the change is for.")
@options.limit(help=f"Default: {recall.DEFAULT_RELEVANT}.")
@options.source
@options.project
@options.form
def relevant_command(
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
    project = options.load_project(path)
    change, used = git_changes.choose(
        project,
        paths,
        staged=staged,
        unstaged=unstaged,
        branch=branch,
        revisions=revisions,
        diff=options.read_diff(diff_file) if diff_file else None,
        about=about,
    )
    if not (paths or staged or unstaged or branch or revisions or diff_file):
        _report_change_used(used, could_look=not project.warnings)
    elif (revisions or diff_file) and not change.paths:
        output.notice(
            f"lore: no file changes in {git_changes.TITLES['range' if revisions else 'diff']}"
        )
    with progress.spinner():
        found = recall.relevant(project, lambda: change, source)
    shown = found[: limit or recall.reminder_count(found)]
    outdated = staleness.reasons(project, [one.memory for one in shown])
    if form == "json":
        output.json(
            [
                one.memory.record() | one.extras() | staleness.extras(outdated.get(one.memory.id))
                for one in shown
            ]
        )
    else:
        output.page(render.relevant_memories(shown, outdated))
    if not shown:
        output.no_results(form, "No relevant memories.")
    output.report_truncation(len(shown), len(found))


def _report_change_used(used: list[str], *, could_look: bool) -> None:
    """Say which change `lore relevant` picked, when the user named none."""
    if used:
        output.notice("lore: using " + " and ".join(git_changes.TITLES[kind] for kind in used))
    elif could_look:
        output.notice("lore: found no change; name some paths, or use --about")
