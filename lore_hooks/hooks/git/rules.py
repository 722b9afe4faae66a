"""Check the commit that is being made against the rules, for both commit hooks.

prepare-commit-msg warns of any broken rule. commit-msg stops the commit for an enforced one.
"""

import os
from collections.abc import Sequence

from lore_hooks.checks import breaches, in_force, versions
from lore_hooks.checks.breaches import Finding, Result
from lore_hooks.checks.in_force import MemoryRule
from lore_hooks.checks.versions import Versions
from lore_hooks.git import commands
from lore_hooks.git.commands import Comparison, GitError
from lore_hooks.hooks.git import display, message
from lore_hooks.memories.rules import ADDS, MESSAGE
from lore_hooks.project import Project, open_project
from lore_hooks.state import enforced
from lore_hooks.util import encoding, files, text
from lore_hooks.util.errors import LoreError

# With a heading and a count of the rest, these fill `display.MAX_LINES`.
MAX_WARNINGS = 3
MAX_REFUSALS = 20


def find_broken(project: Project, rules: Sequence[MemoryRule], message_file: str | None) -> Result:
    """Return where the commit breaks the rules. If git fails, the message is still checked."""
    triggers = {one.rule.trigger for one in rules}
    findings: list[Finding] = []
    gaps: list[str] = []
    if ADDS in triggers:
        try:
            findings, gaps = _in_staged_files(project, rules)
        except GitError as error:
            gaps = [str(error)]
    if message_file and MESSAGE in triggers:
        # Git also commits a message that the editor did not save as UTF-8.
        written = encoding.decode_lossy(message.without_comments(message_file))
        findings += breaches.in_message(rules, written)
    return Result(findings, gaps)


def warning(findings: Sequence[Finding], columns: int, heading: str) -> list[str]:
    """Return the lines that list the first findings under a heading, or none without findings."""
    if not findings:
        return []
    lines = [heading, *describe(findings, MAX_WARNINGS, mark_enforced=True)]
    return [text.clip_to_columns(line, columns) for line in lines]


def report_gaps(gaps: Sequence[str]) -> None:
    if gaps:
        display.print_error(LoreError(gaps[0]), "not all of this commit was checked: ")


def refusal(message_file: str | None) -> list[str]:
    """Return the lines that say why the commit is stopped, or none if it may go ahead.

    Only the approvals are read, so no fault of a store or of the mirror lets a commit through.
    """
    project = open_project(outbound=True, in_hook=True)
    if problem := enforced.problem(project.id):
        raise LoreError(problem)
    findings, gaps = find_broken(project, in_force.approved(project), message_file)
    report_gaps(gaps)
    if not findings:
        return []
    return [
        "lore: the commit was stopped, because it breaks an enforced rule",
        *describe(findings, MAX_REFUSALS, mark_enforced=False),
        "To override this once: git commit --no-verify",
    ]


def describe(findings: Sequence[Finding], limit: int, *, mark_enforced: bool) -> list[str]:
    """Return two lines for each of the first findings, and a count of the rest."""
    lines = []
    for one in findings[:limit]:
        label = " (enforced)" if one.enforced and mark_enforced else ""
        memory = f"{text.clip(one.name, display.MAX_NAME)}{label}: {one.description}"
        lines.append(f"  {text.one_line(one.place)}: {one.evidence}")
        lines.append(f"    {text.clip(text.one_line(memory).removesuffix(':'), 300)}")
    if len(findings) > limit:
        lines.append(f"  and {len(findings) - limit} more: lore check")
    return lines


def _in_staged_files(project: Project, rules: Sequence[MemoryRule]) -> Result:
    """Check what the commit adds. In a merge, that is only what none of its parents has."""
    layout = project.layout
    # `commit -a` and `commit PATH` stage into another file, which git names to its hooks.
    index_file = os.environ.get("GIT_INDEX_FILE")
    staged = commands.compare_index(layout, index_file)
    merged = files.read_line(f"{layout.git_dir}/MERGE_HEAD").split()
    if not merged:
        return breaches.in_comparison(project, rules, staged)
    changed, gaps = versions.from_git(layout, staged, lambda path: breaches.is_checked(rules, path))
    for parent in commands.expand_revisions(layout, merged):
        ours = {file.path: file for file in changed}
        comparison = Comparison("diff-index", ["--cached", parent, "--"], index_file)
        theirs, unread = versions.from_git(layout, comparison, ours.__contains__)
        changed = [_without_lines(ours[file.path], set(file.before)) for file in theirs]
        gaps += unread
    return Result(breaches.in_files(project, rules, changed), gaps)


def _without_lines(file: Versions, lines: set[str]) -> Versions:
    """Blank these lines in both versions. They still count for `unless_file`."""
    return file._replace(
        before=["" if line in lines else line for line in file.before],
        after=["" if line in lines else line for line in file.after],
        rest=file.rest or file.after,
    )
