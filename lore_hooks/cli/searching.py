"""What `lore search` does, without click."""

from lore_hooks import recall
from lore_hooks.cli import opening, output, progress, render
from lore_hooks.project import Project
from lore_hooks.semantic import location

DEFAULT_LIMIT = 10


def show(
    query: str,
    *,
    path: str | None = None,
    form: str = "text",
    kind: str | None = None,
    source: str | None = None,
    limit: int = DEFAULT_LIMIT,
    words_only: bool = False,
    all_projects: bool = False,
) -> None:
    with opening.opened(path) as project:
        with progress.shown("Searching"):
            if all_projects:
                from lore_hooks.recall import everywhere

                hits, total = everywhere.search(
                    project, query, limit, kind, source, words_only=words_only
                )
            else:
                hits, total = recall.search(
                    project, query, limit, kind=kind, source=source, words_only=words_only
                )
        if form == "json":
            output.json([hit.memory.record() | hit.extras() for hit in hits])
        else:
            output.page(render.hits(hits, with_projects=all_projects))
        if not hits:
            output.no_results(form, "No memories match.")
        output.note_if_cut(len(hits), total)
        _catch_up(project)


def _catch_up(project: Project) -> None:
    """A person has the answer by now and can interrupt, but a pipe would have to wait."""
    folder = location.model_folder(project)
    if not folder or not project.lacks_vectors or not output.is_terminal():
        return
    from lore_hooks.cli.embedding import embed_all

    # The warnings bear on the answer, so they come before the wait, and only then.
    told = list(project.warnings)
    output.warn(told)
    try:
        embed_all(project, folder)
    finally:
        project.warnings = [warning for warning in project.warnings if warning not in told]
