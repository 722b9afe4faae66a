"""lore search."""

import click

from lore_hooks import recall
from lore_hooks.cli import options, output, render


@click.command()
@click.argument("query", nargs=-1, required=True)
@options.limit(default=10)
@options.kind
@options.source
@options.project
@options.form
def search(
    query: tuple[str, ...],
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
    lore search -- --no-verify
    """
    words = " ".join(query).strip()
    if not words:
        raise click.UsageError("the query is empty")
    hits, total = recall.search(options.opened(path), words, limit, kind=kind, source=source)
    if form == "json":
        output.json([hit.memory.record() | hit.extras() for hit in hits])
    else:
        output.styled(render.hits(hits))
    if not hits:
        output.no_results(form, "No memories match.")
    output.note_if_cut(len(hits), total)
