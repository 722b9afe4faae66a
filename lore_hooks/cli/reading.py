"""lore memories, show, search and relevant."""

from collections.abc import Iterable

import click
from click import Context, Parameter

from lore_hooks import agents, recall
from lore_hooks.agents import shared
from lore_hooks.cli import options, output, render
from lore_hooks.memories import memory
from lore_hooks.project import Project, open_project
from lore_hooks.search import subject
from lore_hooks.util.errors import LoreError


def complete_name(ctx: Context, param: Parameter, incomplete: str) -> list[str]:
    try:
        found = recall.memories(open_project(ctx.params.get("path")))
    except (LoreError, OSError):
        return []
    return [one.stem for one in found if one.stem.startswith(incomplete) and one.stem.isprintable()]


def _print(
    form: str, records: Iterable[dict[str, object]], lines: Iterable[str], none: str
) -> None:
    """Only the form that is asked for is built. `none` is what to say of an empty result."""
    if form == "json":
        output.json(list(records))
    else:
        output.styled(lines)
    if none:
        (output.note if form == "json" else output.say)(none)


def _report_cut(shown: int, total: int) -> None:
    if total > shown:
        output.note(f"lore: showing {shown} of {total}; --limit shows more")


def _none_found(project: Project, kind: str | None, source: str | None) -> str:
    if kind or source not in (None, shared.SOURCE):
        wanted = f" of type {kind}" * bool(kind) + f" from {source}" * bool(source)
        return f"No memories{wanted} found for {project.root}."
    from lore_hooks.doctor import orphans

    lines = [f"No memories found for {project.root}."]
    lines += [f"Looked in {store.folder}" for store in agents.find_stores(project)]
    if off := project.settings["sources.off"]:
        lines.append(f"The setting sources.off turns off {', '.join(off)}.")
    for orphan in orphans.find(project):
        lines += [f"An orphaned store may be this project's: {orphan.detail}.", orphan.remedy]
    return "\n".join(lines)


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
    by_name = sorted(found, key=lambda one: one.name.casefold())
    none = "" if found else _none_found(project, kind, source)
    _print(form, (one.record() for one in by_name), render.listing(found, brief=brief), none)


@click.command()
@click.argument("name", shell_complete=complete_name)
@options.project
@options.form
@options.source
def show(name: str, path: str | None, form: str, source: str | None) -> None:
    """Show one memory, by its name, file stem or id.

    \b
    lore show auth-flow
    """
    found = memory.named(recall.memories(options.opened(path), source=source), name)
    if form == "json":
        output.json(found.record())
    else:
        output.styled(render.whole(found))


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
    if not (words := " ".join(query).strip()):
        raise click.UsageError("the query is empty")
    hits, total = recall.search(options.opened(path), words, limit, kind=kind, source=source)
    records = (hit.memory.record() | hit.extras() for hit in hits)
    _print(form, records, render.hits(hits), "" if hits else "No memories match.")
    _report_cut(len(hits), total)


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@click.option("--staged", is_flag=True, help="Use the staged change.")
@click.option("--branch", is_flag=True, help="Use what changed since the default branch.")
@options.limit(default=recall.DEFAULT_RELEVANT)
@options.source
@options.project
@options.form
def relevant(
    paths: tuple[str, ...],
    staged: bool,
    branch: bool,
    limit: int,
    source: str | None,
    path: str | None,
    form: str,
) -> None:
    """Show what to know before touching some files.

    Without paths it uses the staged change, or else the branch's.

    \b
    lore relevant src/auth/token.py
    lore relevant --branch
    """
    project = options.opened(path)
    found = recall.relevant(
        project, lambda: subject.requested(project, paths, staged=staged, branch=branch), source
    )
    shown = found[:limit]
    records = (one.memory.record() | one.extras() for one in shown)
    _print(form, records, render.reasons(shown), "" if shown else "No relevant memories.")
    _report_cut(len(shown), len(found))
