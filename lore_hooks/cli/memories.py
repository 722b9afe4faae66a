"""lore memories."""

import click

from lore_hooks import agents, recall
from lore_hooks.agents import shared
from lore_hooks.cli import options, output, progress, render
from lore_hooks.doctor import store_checks, suggestions
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.recall import everywhere


@click.command()
@options.project
@options.form
@options.kind
@options.source
@options.sort
@options.all_projects
@click.option("--brief", is_flag=True, help="One line for each memory.")
def memories(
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
    project = options.opened(path)
    with progress.shown():
        if all_projects:
            found = everywhere.memories(project, kind, source)
        else:
            found = recall.memories(project, kind, source)
    _print(found, form, sort, brief)
    if not found and all_projects:
        output.no_results(form, "No memories found in any project.")
    elif not found:
        output.no_results(form, _none_found(project, kind, source))
    elif form != "json" and not (all_projects or kind or source):
        output.note(*suggestions.lines_for_related_folders(project))


def _print(found: list[Memory], form: str, sort: str, brief: bool) -> None:
    if sort == "updated":
        found.sort(key=lambda memory: -memory.modified)
    elif form == "json":
        found.sort(key=lambda memory: memory.name.casefold())
    if form == "json":
        output.json([memory.record() for memory in found])
    else:
        # Each source of each project has a section of its own.
        found.sort(key=lambda one: (one.project_path, agents.SOURCES.index(one.source_tool)))
        output.page(render.listing(found, brief=brief))


def _none_found(project: Project, kind: str | None, source: str | None) -> str:
    if kind or source not in (None, shared.SOURCE):
        wanted = ""
        if kind:
            wanted += f" of type {kind}"
        if source:
            wanted += f" from {source}"
        return f"No memories{wanted} found for {project.root}."
    lines = [f"No memories found for {project.root}."]
    lines += [f"Looked in {store.folder}" for store in agents.find_stores(project)]
    off = project.settings["sources.off"]
    if off:
        lines.append(f"The setting sources.off turns off {', '.join(off)}.")
    for orphan in store_checks.find(project):
        lines += [f"An orphaned store may be this project's: {orphan.detail}.", orphan.remedy]
    lines += suggestions.lines(project)
    return "\n".join(lines)
