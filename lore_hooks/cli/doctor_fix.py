"""lore doctor --fix."""

from collections.abc import Iterator

from lore_hooks import recall
from lore_hooks.cli import consent, hook_repair, options, output, progress
from lore_hooks.doctor import fixes
from lore_hooks.doctor.report import examine
from lore_hooks.edits.transaction import Change
from lore_hooks.installers import git_hooks
from lore_hooks.project import open_project
from lore_hooks.util import diffs, encoding, masking
from lore_hooks.util.encoding import Document
from lore_hooks.writer import mending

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
        mending.check_history(project)
    if not yes:
        consent.need_terminal()
        consent.ask(default=False)
    if repair:
        repair.check()
    if changes:
        commands = mending.apply(options.opened(path), changes)
        output.say(*(f"Mended {change.path}" for change in changes))
        output.verbatim("To undo:", *(f"  {command}" for command in commands))
    if repair:
        output.say(*git_hooks.install(project.layout))
    with progress.shown("Checking the notes"):
        report = examine(open_project(path, read_only=True))
    left = sum(finding.needs_action for finding in report.findings)
    output.say(_what_is_left(left))
    return bool(left)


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
