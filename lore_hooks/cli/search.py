"""lore search."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, progress, render
from lore_hooks.semantic import location


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--words", "words_only", is_flag=True, help="Match words alone, not meaning.")
@click.option("--all", "all_projects", is_flag=True, help="Search every project.")
@options.limit(default=10)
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
    with progress.shown("Searching"):
        if all_projects:
            from lore_hooks.recall import everywhere

            hits, total = everywhere.search(
                project, words, limit, kind, source, words_only=words_only
            )
        else:
            hits, total = recall.search(
                project, words, limit, kind=kind, source=source, words_only=words_only
            )
    if form == "json":
        output.json([hit.memory.record() | hit.extras() for hit in hits])
    else:
        output.page(render.hits(hits, with_projects=all_projects))
    if not hits:
        output.no_results(form, "No memories match.")
    output.note_if_cut(len(hits), total)
    # A person has the answer by now and can interrupt, but a pipe would have to wait.
    folder = location.model_folder(project)
    if folder and project.lacks_vectors and output.is_terminal():
        from lore_hooks.cli.embedding import embed_all

        output.warn(project.warnings)
        project.warnings.clear()
        embed_all(project, folder)
