"""lore doctor."""

from collections.abc import Iterator
from dataclasses import asdict

import click

from lore_hooks.cli import options, output, progress
from lore_hooks.cli.output import style
from lore_hooks.doctor.finding import Finding
from lore_hooks.doctor.report import CueReport, Report, examine
from lore_hooks.project import open_project
from lore_hooks.util import text, times

MAX_PER_GROUP = 10


@click.command()
@options.project
@options.form
@click.option("--all", "show_all", is_flag=True, help="List every finding.")
@click.option("--fix", is_flag=True, help="Mend what has one right answer, after asking.")
@click.option("-y", "--yes", is_flag=True, help="With --fix, do not ask.")
@options.dry_run
def doctor(
    path: str | None, form: str, show_all: bool, fix: bool, yes: bool, dry_run: bool
) -> None:
    """Find memory that is missing, stale or unread.

    Without --fix it changes nothing. It exits 1 only if something needs action.

    \b
    lore doctor --all
    lore doctor --fix --dry-run
    """
    if fix:
        if form == "json" or show_all:
            raise click.UsageError("--fix takes neither --format json nor --all.")
        from lore_hooks.cli import doctor_fix

        is_left = doctor_fix.run(path, yes=yes, dry_run=dry_run)
        click.get_current_context().exit(int(is_left))
    if yes or dry_run:
        raise click.UsageError("--yes and --dry-run go with --fix.")
    with progress.shown("Checking the notes"):
        report = examine(open_project(path, read_only=True))
    needs_action = any(finding.needs_action for finding in report.findings)
    if form == "json":
        output.json(asdict(report))
    else:
        lines = [*map(style, _overview(report)), *_findings(report, show_all)]
        if report.fixable:
            lines += ["", "`lore doctor --fix` can mend some of this, and shows how first."]
        if not needs_action:
            lines += ["", "Nothing needs action."]
        output.page(lines)
    click.get_current_context().exit(int(needs_action))


def _overview(report: Report) -> Iterator[str]:
    yield f"Root    {report.root} ({report.root_is})"
    for store in report.stores:
        number = text.count(store.count, "memory", "memories")
        yield f"Store   {store.source}: {number} in {store.folder} (chosen by {store.chosen_by})"
    yield f"Cues    {_cues(report.cues)}"
    mirror = report.mirror or "none on disk"
    yield f"Mirror  {mirror}"
    hooks = [f"{stage}: {summary}" for stage, summary in report.hooks.items()]
    yield "Hooks   " + "; ".join(hooks or ["no git repository"])
    agents = []
    for name, state in report.agents.items():
        if state != "not installed":
            agents.append(f"{name}: {state}")
    yield "Agents  " + "; ".join(agents or ["none found"])
    if report.last_synced:
        yield f"Sync    last synced {times.ago(report.last_synced)}"
    elif report.sync_url:
        yield "Sync    never synced; `lore sync` does it"


def _cues(cues: CueReport) -> str:
    line = f"{cues.with_cues} of {text.count(cues.notes, 'note')}"
    if cues.outdated:
        line += f" ({cues.outdated} outdated)"
    if cues.remedy:
        line += f"; write the rest with `{cues.remedy}`"
    return line


def _findings(report: Report, show_all: bool) -> Iterator[str]:
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in report.findings:
        groups.setdefault((finding.kind, finding.problem, finding.remedy), []).append(finding)
    # The first store's folder is shown above, so it is left out of the file names.
    folder = ""
    if report.stores:
        folder = f"{report.stores[0].folder}/"
    for (kind, problem, remedy), group in groups.items():
        label = kind.capitalize()
        if len(group) > 1:
            label += f" ({len(group)})"
        colour = None
        if group[0].needs_action:
            colour = "yellow"
        yield ""
        yield f"{style(label + ':', fg=colour, bold=True)} {problem}"
        shown = group
        if not show_all:
            shown = group[:MAX_PER_GROUP]
        for finding in shown:
            parts = [finding.file.removeprefix(folder), finding.detail]
            yield style("  " + text.one_line(": ".join(filter(None, parts))))
        if len(group) > len(shown):
            yield f"  and {len(group) - len(shown)} more, which --all lists"
        if remedy:
            yield style(f"  To mend: {remedy[0].lower()}{remedy[1:]}", fg="green")
