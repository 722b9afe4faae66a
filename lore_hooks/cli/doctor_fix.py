"""lore doctor --fix."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from lore_hooks import masking, recall
from lore_hooks.agents import shared
from lore_hooks.cli import consent, hook_repair, options, output, progress
from lore_hooks.doctor import fixes
from lore_hooks.doctor.report import examine
from lore_hooks.installers import git_hooks
from lore_hooks.installers.transaction import Change
from lore_hooks.project import Project, open_project
from lore_hooks.util import diffs, encoding
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError
from lore_hooks.writer.changes import FileChange, Outcome, writing

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def run(path: str | None, *, yes: bool, dry_run: bool) -> bool:
    """Returns whether something still needs action."""
    project = open_project(path, read_only=True)
    changes = []
    repair = None
    with progress.shown("Checking the notes"):
        report = examine(project)
        if report.fixable:
            changes = fixes.plan(project, recall.memories(project), report.findings)
        if str(git_hooks.own_folder(project.layout)) in report.fixable:
            repair = hook_repair.plan(project.layout)
    left = sum(finding.needs_action for finding in report.findings)
    if not changes and not repair:
        output.say("There is nothing that --fix can mend.", _what_is_left(left))
        return bool(left)
    shown = [_diff(change) for change in changes]
    if repair:
        shown.append(repair.diff())
    output.page(_coloured(shown), wrap=False)
    if dry_run:
        output.say("Nothing was changed (--dry-run).")
        return bool(left)
    if changes:
        _check_history(project)
    if not yes:
        consent.need_terminal()
        consent.ask(default=False)
    if repair:
        repair.check()
    if changes:
        apply(options.opened(path), changes)
    if repair:
        output.say(*git_hooks.install(project.layout))
    with progress.shown("Checking the notes"):
        report = examine(open_project(path, read_only=True))
    left = sum(finding.needs_action for finding in report.findings)
    output.say(_what_is_left(left))
    return bool(left)


def _check_history(project: Project) -> None:
    if not project.settings["history.days"]:
        raise LoreError(
            "nothing was changed: the history is off, so the changes could not be undone. "
            "`lore config set history.days 90` turns it on."
        )


def apply(project: Project, changes: Sequence[Change]) -> None:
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
    old_text = outcome.old_texts.get(name)
    if not old_text:
        return shlex.join(["rm", str(folder / name)])
    # It names the version, because restoring a memory may also change the index.
    return f"{old_text.command} --at {old_text.version}" if old_text.version else old_text.command


def _what_is_left(count: int) -> str:
    if not count:
        return "Nothing needs action."
    return f"Findings left for you: {count}. `lore doctor` lists them."


def _diff(change: Change) -> list[str]:
    old = change.old or b""
    # Masked before it is cut into hunks: part of a private key is not recognisable.
    before, after = (masking.mask(encoding.decode(data)) for data in (old, change.new))
    lines = diffs.unified(before, after, str(change.path))
    if Document.of(old).codec != Document.of(change.new).codec:
        lines.append(f"{change.path} is converted to UTF-8")
    return lines or [f"{change.path} changes in a part that is masked"]


def _coloured(shown: list[list[str]]) -> Iterator[str]:
    for diff in shown:
        for line in diff:
            yield output.style(line, fg=_COLOURS.get(line[:1]))
        yield ""
