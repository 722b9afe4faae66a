"""`lore doctor`, which prints the report, and `lore doctor --fix`, which previews and mends."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import click

from lore_hooks import masking, recall
from lore_hooks.agents import shared
from lore_hooks.cli import options, output, progress, prompts, render
from lore_hooks.cli.output import style
from lore_hooks.doctor import fixes
from lore_hooks.doctor.finding import Finding
from lore_hooks.doctor.report import CueReport, Report, examine
from lore_hooks.git.layout import Layout
from lore_hooks.installers import git_hooks
from lore_hooks.installers.transaction import FileUpdate
from lore_hooks.project import Project, open_project
from lore_hooks.util import diffs, encoding, files, text, times
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError
from lore_hooks.writer.changes import FileChange, Outcome, writing

MAX_PER_GROUP = 10


class _HookFile(NamedTuple):
    data: bytes = b""
    is_executable: bool = False


class _HookRepair(NamedTuple):
    """The git hooks in a folder, before and after a reinstall."""

    folder: Path
    before: dict[str, _HookFile]
    after: dict[str, _HookFile]

    def diff(self) -> list[str]:
        """Return the changes as a unified diff, with secrets masked."""
        lines = []
        for name, new in sorted(self.after.items()):
            old = self.before.get(name, _HookFile())
            sides = [masking.mask(encoding.decode_lossy(hook.data)) for hook in (old, new)]
            lines += diffs.unified(sides[0], sides[1], str(self.folder / name))
            if new.is_executable and not old.is_executable:
                lines.append(f"{self.folder / name} becomes executable")
        return lines

    def check(self) -> None:
        """Raise LoreError if the hooks have changed since the repair was planned."""
        if _read_hooks(self.folder) != self.before:
            raise LoreError(
                f"nothing was changed: a hook in {self.folder} changed after it was shown. "
                "Run this again."
            )


@click.command()
@options.project
@options.form
@click.option("--all", "show_all", is_flag=True, help="List every finding.")
@click.option("--fix", is_flag=True, help="Mend what has one right answer, after asking.")
@click.option("-y", "--yes", is_flag=True, help="With --fix, do not ask.")
@options.dry_run
def doctor_command(
    path: str | None, form: str, show_all: bool, fix: bool, yes: bool, dry_run: bool
) -> None:
    """Find memories that are missing, stale or unread.

    Without --fix it changes nothing. It exits 1 only if something needs action.

    \b
    lore doctor --all
    lore doctor --fix --dry-run
    """
    if fix:
        if form == "json" or show_all:
            raise click.UsageError("--fix takes neither --format json nor --all.")
        has_findings_left = _fix(path, yes=yes, dry_run=dry_run)
        click.get_current_context().exit(int(has_findings_left))
    if yes or dry_run:
        raise click.UsageError("--yes and --dry-run go with --fix.")
    with progress.spinner("Checking the memories"):
        report = examine(open_project(path, read_only=True))
    needs_action = any(finding.needs_action for finding in report.findings)
    if form == "json":
        output.json(asdict(report))
    else:
        lines = [*map(style, _overview_lines(report)), *_finding_lines(report, show_all)]
        if report.fixable:
            lines += ["", "`lore doctor --fix` can mend some of this, and shows how first."]
        if not needs_action:
            lines += ["", "Nothing needs action."]
        output.page(lines)
    click.get_current_context().exit(int(needs_action))


def _overview_lines(report: Report) -> Iterator[str]:
    yield f"Root    {report.root} ({report.root_is})"
    for store in report.stores:
        number = text.count(store.count, "memory", "memories")
        yield f"Store   {store.source}: {number} in {store.folder} (chosen by {store.chosen_by})"
    yield f"Cues    {_cue_summary(report.cues)}"
    mirror = report.mirror or "none on disk"
    yield f"Mirror  {mirror}"
    hooks = [f"{stage}: {summary}" for stage, summary in report.hooks.items()]
    yield "Hooks   " + "; ".join(hooks or ["no git repository"])
    agents = [
        f"{name}: {state}" for name, state in report.agents.items() if state != "not installed"
    ]
    yield "Agents  " + "; ".join(agents or ["none found"])
    if report.last_synced:
        yield f"Sync    last synced {times.ago(report.last_synced)}"
    elif report.sync_url:
        yield "Sync    never synced; `lore sync` does it"


def _cue_summary(cues: CueReport) -> str:
    line = f"{cues.with_cues} of {text.count(cues.notes, 'memory', 'memories')}"
    if cues.outdated:
        line += f" ({cues.outdated} outdated)"
    if cues.remedy:
        line += f"; write the rest with `{cues.remedy}`"
    return line


def _finding_lines(report: Report, show_all: bool) -> Iterator[str]:
    """Yield the findings, grouped by kind, problem and remedy."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in report.findings:
        groups.setdefault((finding.kind, finding.problem, finding.remedy), []).append(finding)
    # The first store's folder is shown above, so it is left out of the file names.
    folder = f"{report.stores[0].folder}/" if report.stores else ""
    for (kind, problem, remedy), group in groups.items():
        # The kind `link` is part of the JSON output, but "link" elsewhere means `lore link`.
        label = "Reference" if kind == "link" else kind.capitalize()
        if len(group) > 1:
            label += f" ({len(group)})"
        colour = "yellow" if group[0].needs_action else None
        yield ""
        yield f"{style(label + ':', fg=colour, bold=True)} {problem}"
        shown = group if show_all else group[:MAX_PER_GROUP]
        for finding in shown:
            parts = [finding.file.removeprefix(folder), finding.detail]
            yield style("  " + text.one_line(": ".join(filter(None, parts))))
        if len(group) > len(shown):
            yield f"  and {len(group) - len(shown)} more, which --all lists"
        if remedy:
            yield style(f"  To mend: {remedy[0].lower()}{remedy[1:]}", fg="green")


def _fix(path: str | None, *, yes: bool, dry_run: bool) -> bool:
    """Show the fixes and apply them if the user agrees. Return whether anything needs action."""
    project = open_project(path, read_only=True)
    changes = []
    repair = None
    with progress.spinner("Checking the memories"):
        report = examine(project)
        if report.fixable:
            changes = fixes.plan(project, recall.memories(project), report.findings)
        if str(git_hooks.own_folder(project.layout)) in report.fixable:
            repair = _plan_hook_repair(project.layout)
    left = sum(finding.needs_action for finding in report.findings)
    if not changes and not repair:
        output.say("There is nothing that --fix can mend.", _remaining_message(left))
        return bool(left)
    shown = [_masked_diff(change) for change in changes]
    if repair:
        shown.append(repair.diff())
    output.page(_coloured_diffs(shown), wrap=False)
    if dry_run:
        output.say("Nothing was changed (--dry-run).")
        return bool(left)
    if changes:
        _require_history(project)
    if not yes:
        prompts.require_terminal()
        prompts.confirm_or_exit(default=False)
    if repair:
        repair.check()
    if changes:
        _apply_fixes(options.load_project(path), changes)
    if repair:
        output.say(*git_hooks.install(project.layout))
    with progress.spinner("Checking the memories"):
        report = examine(open_project(path, read_only=True))
    left = sum(finding.needs_action for finding in report.findings)
    output.say(_remaining_message(left))
    return bool(left)


def _require_history(project: Project) -> None:
    """Raise LoreError if the history is off, because the fixes could not be undone."""
    if not project.settings.history_days:
        raise LoreError(
            "nothing was changed: the history is off, so the changes could not be undone. "
            "`lore config set history.days 90` turns it on."
        )


def _apply_fixes(project: Project, changes: Sequence[FileUpdate]) -> None:
    """Write the changes that were shown, and say how to undo them."""
    store = shared.writable_store(project)
    planned = [
        FileChange(one.path.relative_to(store.folder).as_posix(), one.old, one.new)
        for one in changes
    ]
    with writing(project, store) as writer:
        outcome = writer.apply(planned)
    if done := [change.name for change in planned if change.name not in outcome.failures]:
        output.say(*(f"Mended {store.folder / name}" for name in done))
        commands = [_undo_command(outcome, store.folder, name) for name in done]
        output.verbatim("To undo:", *(f"  {command}" for command in commands))
    outcome.check()


def _undo_command(outcome: Outcome, folder: Path, name: str) -> str:
    """Return the shell command that undoes the change to one file."""
    old_text = outcome.old_texts.get(name)
    if not old_text:
        return shlex.join(["rm", str(folder / name)])
    # The command names the version, because restoring a memory may also change the index.
    return f"{old_text.command} --at {old_text.version}" if old_text.version else old_text.command


def _remaining_message(count: int) -> str:
    if not count:
        return "Nothing needs action."
    return f"Findings left for you: {count}. `lore doctor` lists them."


def _masked_diff(change: FileUpdate) -> list[str]:
    old = change.old or b""
    # Mask before cutting into hunks, because part of a private key is not recognisable.
    before, after = (masking.mask(encoding.decode(data)) for data in (old, change.new))
    lines = diffs.unified(before, after, str(change.path))
    if Document.from_bytes(old).codec != Document.from_bytes(change.new).codec:
        lines.append(f"{change.path} is converted to UTF-8")
    return lines or [f"{change.path} changes in a part that is masked"]


def _coloured_diffs(shown: list[list[str]]) -> Iterator[str]:
    for diff in shown:
        yield from map(render.diff_line, diff)
        yield ""


def _plan_hook_repair(layout: Layout) -> _HookRepair:
    """Return what reinstalling the git hooks would change, by reinstalling a copy of them."""
    folder = git_hooks.own_folder(layout)
    before = _read_hooks(folder)
    with tempfile.TemporaryDirectory(prefix="lore-") as name:
        top = os.path.realpath(name)
        trial = Layout(top, top, top, layout.how, common_dir=os.path.join(top, ".git"))
        copy = git_hooks.own_folder(trial)
        copy.mkdir(parents=True)
        for hook in before:
            shutil.copy(folder / hook, copy / hook)
        git_hooks.install(trial)
        return _HookRepair(folder, before, _read_hooks(copy))


def _read_hooks(folder: Path) -> dict[str, _HookFile]:
    found = {}
    for stage in git_hooks.STAGES:
        for path in filter(Path.is_file, folder.glob(f"{stage}*")):
            found[path.name] = _HookFile(files.read(path, files.ANY_SIZE), os.access(path, os.X_OK))
    return found
