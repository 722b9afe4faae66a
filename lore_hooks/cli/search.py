"""lore search."""

from typing import Any

import click

from lore_hooks.cli import options, searching


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--words", "words_only", is_flag=True, help="Match words alone, not meaning.")
@click.option("--all", "all_projects", is_flag=True, help="Search every project.")
@options.limit(default=searching.DEFAULT_LIMIT)
@options.kind
@options.source
@options.project
@options.form
def search(query: tuple[str, ...], **given: Any) -> None:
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
    searching.show(words, **given)
