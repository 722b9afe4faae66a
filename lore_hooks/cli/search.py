"""lore search."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress, render
from lore_hooks.cli.embedding import embed_all
from lore_hooks.project import Project
from lore_hooks.recall import everywhere
from lore_hooks.semantic import location

DEFAULT_LIMIT = 10


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--words", "words_only", is_flag=True, help="Match words alone, not meaning.")
@click.option("--all", "all_projects", is_flag=True, help="Search every project.")
@options.limit(default=DEFAULT_LIMIT)
@options.kind
@options.source
@options.project
@options.form
def search(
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
    project = options.opened(path)
    find = everywhere.search if all_projects else recall.search
    with progress.shown("Searching"):
        hits, total = find(project, words, limit, kind=kind, source=source, words_only=words_only)
    if form == "json":
        output.json([hit.memory.record() | hit.extras() for hit in hits])
    else:
        output.page(render.hits(hits, with_projects=all_projects))
    if not hits:
        output.no_results(form, "No memories match.")
    output.note_if_cut(len(hits), total)
    _catch_up(project)


def _catch_up(project: Project) -> None:
    """Embed the memories that lack vectors, on a terminal only: a pipe would have to wait."""
    folder = location.model_folder(project)
    if not folder or not project.lacks_vectors or not output.is_terminal():
        return
    # The warnings bear on the answer, so they come before the wait, and only then.
    told = list(project.warnings)
    output.warn(told)
    try:
        embed_all(project, folder)
    finally:
        project.warnings = [warning for warning in project.warnings if warning not in told]
