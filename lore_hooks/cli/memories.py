"""lore memories."""

import click

from lore_hooks import agents, recall
from lore_hooks.agents import shared
from lore_hooks.cli import options, output, render
from lore_hooks.project import Project


@click.command()
@options.project
@options.form
@options.kind
@options.source
@click.option("--brief", is_flag=True, help="One line for each memory.")
def memories(
    path: str | None, form: str, kind: str | None, source: str | None, brief: bool
) -> None:
    """List the project's memories.

    \b
    lore memories --brief
    lore memories --type feedback --format json
    """
    project = options.opened(path)
    found = recall.memories(project, kind, source)
    if form == "json":
        by_name = sorted(found, key=lambda memory: memory.name.casefold())
        output.json([memory.record() for memory in by_name])
    else:
        output.styled(render.listing(found, brief=brief))
    if not found:
        output.no_results(form, _none_found(project, kind, source))


def _none_found(project: Project, kind: str | None, source: str | None) -> str:
    if kind or source not in (None, shared.SOURCE):
        wanted = ""
        if kind:
            wanted += f" of type {kind}"
        if source:
            wanted += f" from {source}"
        return f"No memories{wanted} found for {project.root}."
    from lore_hooks.doctor import orphans

    lines = [f"No memories found for {project.root}."]
    lines += [f"Looked in {store.folder}" for store in agents.find_stores(project)]
    off = project.settings["sources.off"]
    if off:
        lines.append(f"The setting sources.off turns off {', '.join(off)}.")
    for orphan in orphans.find(project):
        lines += [f"An orphaned store may be this project's: {orphan.detail}.", orphan.remedy]
    return "\n".join(lines)
