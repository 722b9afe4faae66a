"""The command `lore check`, which finds where a change breaks a memory."""

import sys
from collections.abc import Sequence
from typing import BinaryIO

import click

from lore_hooks import model_command
from lore_hooks.checks import breaches, in_force
from lore_hooks.checks.breaches import RULE, Finding
from lore_hooks.checks.judge import APPLIES, BREAKS
from lore_hooks.cli import judging, options, output
from lore_hooks.cli.output import style
from lore_hooks.project import Project
from lore_hooks.search import git_changes
from lore_hooks.search.change import Change
from lore_hooks.util import text


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--judge", is_flag=True, help="Also ask a model: COMMAND, or model.command.")
@options.change
@click.option("--strict", is_flag=True, help="Fail for any broken rule, not only an enforced one.")
@options.memories
@options.project
@click.option(
    "-f", "--format", "form", type=click.Choice([*output.FORMATS, "github"]), default="text"
)
def check_command(
    words: Sequence[str],
    judge: bool,
    staged: bool,
    unstaged: bool,
    branch: bool,
    revisions: str | None,
    diff_file: BinaryIO | None,
    strict: bool,
    memories: str | None,
    path: str | None,
    form: str,
) -> None:
    """Check a change against the memories' rules.

    It uses the staged change unless you name another. It fails if an enforced rule is broken.

    \b
    lore check
    lore check --branch --strict
    lore check --range origin/main...HEAD --format github
    lore check --judge -- claude -p
    """
    if words and not judge:
        raise click.UsageError("It takes no arguments, except a model's command with --judge.")
    project = options.load_project(path, memories=memories)
    # The rules read whole files. Only the ranking of memories for the judge needs the diff.
    changes = _read_changes(project, staged, unstaged, branch, revisions, diff_file, lines=judge)
    rules, is_team_rule_invalid = in_force.load_for_check(project)
    results = [breaches.in_change(project, rules, change) for change in changes]
    findings = list(dict.fromkeys(one for result in results for one in result.findings))
    gaps = [gap for result in results for gap in result.gaps]
    for gap in gaps:
        project.warn(f"not all of the change was checked: {gap}")
    all_clear = _all_clear(len(rules), changes, gaps)
    if is_team_rule_invalid and rules:
        all_clear += " An invalid rule was not checked."
    has_gaps = bool(gaps) or is_team_rule_invalid
    if judge:
        judged = judging.run(project, model_command.choose(project, words), changes)
        findings += judged.findings
        if judged.error:
            # An empty array would read as an all-clear.
            if findings:
                _print(findings, form, strict)
            raise judged.error
        if findings and not judged.findings:
            output.notice(judged.summary)
        has_gaps |= judged.has_gaps
        all_clear = f"{all_clear} {judged.summary}" if rules else judged.summary
    _print(findings, form, strict)
    if not findings:
        output.no_results("text" if form == "text" else "json", all_clear)
    if any(_fails(one, strict) for one in findings) or (strict and has_gaps):
        sys.exit(1)


def _read_changes(
    project: Project,
    staged: bool,
    unstaged: bool,
    branch: bool,
    revisions: str | None,
    diff_file: BinaryIO | None,
    *,
    lines: bool,
) -> list[Change]:
    """Return each change that was asked for. One that cannot be read is an error."""
    changes = []
    if unstaged:
        # Only its lines tell an edited file from one that was just touched.
        changes.append(git_changes.unstaged(project.layout))
    if branch:
        changes.append(git_changes.on_branch(project.layout, lines=lines))
    if revisions is not None:
        changes.append(git_changes.from_range(project, revisions, lines=lines))
    if diff_file:
        changes.append(options.read_diff(diff_file, whole=True))
    if staged or not changes:
        changes.append(git_changes.staged(project.layout, lines=lines))
    return changes


def _all_clear(rule_count: int, changes: Sequence[Change], gaps: Sequence[str]) -> str:
    if not rule_count:
        return "No memory has a valid rule under `rules:` or in its cues, so nothing was checked."
    if not gaps and not any(change.paths or change.commits for change in changes):
        return "The change is empty. Stage something, or use --unstaged or --branch."
    return f"No rule is broken{' in what was read' if gaps else ''} ({rule_count} checked)."


def _fails(finding: Finding, strict: bool) -> bool:
    return finding.enforced or (strict and finding.kind in (RULE, BREAKS))


def _print(findings: Sequence[Finding], form: str, strict: bool) -> None:
    if form == "json":
        output.json([one._asdict() for one in findings])
    elif form == "github":
        output.verbatim(*(_annotation(one, strict) for one in findings))
    else:
        output.print_styled(line for one in findings for line in _lines(one))


def _lines(finding: Finding) -> list[str]:
    label = " (enforced)" if finding.enforced else ""
    memory = f"{finding.name}{label}: {finding.description}".removesuffix(": ")
    evidence = f": {finding.evidence}" if finding.evidence else ""
    lines = [
        style(text.one_line(finding.place), bold=True) + style(evidence),
        style(f"  {text.one_line(memory)}"),
    ]
    return [*lines, style(f"  {finding.kind}: {finding.reason}")] if finding.reason else lines


def _annotation(finding: Finding, strict: bool) -> str:
    """Return the finding as a workflow command of GitHub Actions."""
    properties = {"title": f"lore: {finding.name}"}
    message = f"{finding.description}\n{finding.evidence}"
    if finding.path:
        properties = {"file": finding.path, "line": str(finding.line or 1)} | properties
    elif finding.evidence:
        message = f"{finding.description}\n{finding.place}: {finding.evidence}"
    if finding.reason:
        message = f"{finding.kind}: {finding.reason}\n{message}"
    listed = ",".join(f"{key}={_escape(value, ':,')}" for key, value in properties.items())
    level = "notice" if finding.kind == APPLIES else "warning"
    if _fails(finding, strict):
        level = "error"
    return f"::{level} {listed}::{_escape(message.strip())}"


def _escape(value: str, further: str = "") -> str:
    for character in f"%\r\n{further}":
        value = value.replace(character, f"%{ord(character):02X}")
    return value
