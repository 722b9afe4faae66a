"""Find where a command, a commit message or the changed files break a rule."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore_hooks import agents
from lore_hooks.checks import excerpts, patterns, shell, versions
from lore_hooks.checks.in_force import MemoryRule
from lore_hooks.checks.versions import Versions
from lore_hooks.git import commands
from lore_hooks.git.commands import Comparison
from lore_hooks.memories import frontmatter
from lore_hooks.memories.rules import ADDS, COMMAND, MESSAGE, Rule
from lore_hooks.project import Project
from lore_hooks.search.change import Change
from lore_hooks.util import text

# The `kind` of a finding that no model made.
RULE = "rule"
MAX_EVIDENCE = 200
MAX_COMMITS = 5000


class Finding(NamedTuple):
    """One place where a change goes against a memory."""

    id: str
    name: str
    description: str
    # RULE, or a judge's verdict.
    kind: str
    # None for a command or a commit message.
    path: str | None
    line: int | None
    # The line or command, shortened and with its secrets masked.
    evidence: str
    enforced: bool
    # The commit whose message it is in, if that has been made.
    commit: str | None = None
    # A judge's reason.
    reason: str | None = None

    @property
    def place(self) -> str:
        """Return `path:line`, or else which message or command it is in."""
        if self.path:
            return f"{self.path}:{self.line}" if self.line else self.path
        if self.commit:
            return f"message of {self.commit[:7]}:{self.line}"
        if self.kind != RULE:
            return "change"
        return f"message:{self.line}" if self.line else "command"


class Result(NamedTuple):
    findings: list[Finding]
    # What could not be checked, and why.
    gaps: list[str]


def in_change(project: Project, rules: Sequence[MemoryRule], change: Change) -> Result:
    """Check a change's files and its commits' messages. One without a comparison is a diff."""
    if change.comparison:
        findings, gaps = in_comparison(project, rules, change.comparison)
    else:
        edits = [edit for edit in change.edits if is_checked(rules, edit.path)]
        findings = in_files(project, rules, [versions.from_edit(project.layout, e) for e in edits])
        gaps = list(change.cuts)
        for path in change.binary_paths:
            if is_checked(rules, path) and not versions.is_binary_on_disk(project.layout, path):
                gaps.append(f"the diff has no lines for {path}. Use --range, or `git diff --text`")
    if change.commits and _of_kind(rules, MESSAGE):
        messages = commands.get_messages(project.layout, change.commits, MAX_COMMITS + 1)
        if len(messages) > MAX_COMMITS:
            gaps.append(f"only the messages of the newest {MAX_COMMITS:,} commits were read")
        for commit, message in messages.items():
            findings += [one._replace(commit=commit) for one in in_message(rules, message)]
    return Result(findings, gaps)


def in_comparison(
    project: Project,
    rules: Sequence[MemoryRule],
    comparison: Comparison,
    further: Sequence[Versions] = (),
) -> Result:
    """Check the files that differ between two states of the repository, and any further ones."""
    if not _of_kind(rules, ADDS):
        return Result([], [])
    files, gaps = versions.from_git(project.layout, comparison, lambda p: is_checked(rules, p))
    return Result(in_files(project, rules, [*files, *further]), gaps)


def in_files(
    project: Project, rules: Sequence[MemoryRule], files: Sequence[Versions]
) -> list[Finding]:
    """Return the added lines that break a rule, outside the memories' own folders."""
    folders = [os.path.realpath(store.folder) for store in agents.find_stores(project)]
    inside = [project.path_in_checkout(folder) for folder in folders]
    prefixes = tuple(f"{folder}/" for folder in inside if folder)
    files = [file for file in files if not file.path.startswith(prefixes) and not _has_rules(file)]
    found = []
    for one in _of_kind(rules, ADDS):
        selected = [file for file in files if patterns.selects(one.rule.files, file.path)]
        for pattern in one.rule.patterns:
            for file, at in _added_lines(one.rule, pattern, selected):
                number = file.numbers[at] if file.numbers else at + 1
                found.append(_finding(one, file.path, number, file.after[at], pattern))
    return sorted(_distinct(found), key=lambda one: (one.path, one.line))


def in_message(rules: Sequence[MemoryRule], message: str) -> list[Finding]:
    """Return the lines of a commit message that break a rule, in any case."""
    lines = message.split("\n")
    folded = [line.casefold() for line in lines]
    found = []
    for one in _of_kind(rules, MESSAGE):
        exempt = [pattern.casefold() for pattern in one.rule.unless]
        for pattern in one.rule.patterns:
            for at in patterns.lines_with(pattern.casefold(), folded):
                if not patterns.is_in(exempt, folded[at]):
                    found.append(_finding(one, None, at + 1, lines[at], pattern))
    return _distinct(found)


def in_command(rules: Sequence[MemoryRule], line: str) -> list[Finding]:
    """Return the simple commands of a shell line that break a rule."""
    rules = _of_kind(rules, COMMAND)
    found = []
    for command in shell.commands(line) if rules else []:
        for one in rules:
            is_match = any(shell.matches(pattern, command) for pattern in one.rule.patterns)
            if is_match and not patterns.is_in(
                one.rule.unless, f"{command.source} {command.comment}"
            ):
                found.append(_finding(one, None, None, command.source))
    return _distinct(found)


def _of_kind(rules: Sequence[MemoryRule], trigger: str) -> list[MemoryRule]:
    return [one for one in rules if one.rule.trigger == trigger]


def is_checked(rules: Sequence[MemoryRule], path: str) -> bool:
    """Return whether any `adds` rule applies to this file."""
    return any(patterns.selects(one.rule.files, path) for one in _of_kind(rules, ADDS))


def _has_rules(file: Versions) -> bool:
    """Return whether the file is a memory with rules, which quote what they forbid."""
    lines = file.rest or file.after
    bounds = frontmatter.bounds(lines) if file.path.endswith(".md") else None
    return bounds is not None and frontmatter.has_rules(lines[: bounds[1]])


def _added_lines(
    rule: Rule, pattern: str, files: Sequence[Versions]
) -> Iterator[tuple[Versions, int]]:
    """Yield the new matching lines of each file that has more matches than before."""
    moved: Counter[str] = Counter()
    added = []
    for file in files:
        old, new = _matching(rule, pattern, file.before), _matching(rule, pattern, file.after)
        old_texts = Counter(file.before[at].strip() for at in old)
        new_texts = Counter(file.after[at].strip() for at in new)
        moved += old_texts - new_texts
        if sum(new.values()) <= sum(old.values()) or _is_exempt(rule, file):
            continue
        # Of several equal lines, the new one is the one with new neighbours.
        old_places = {_with_neighbours(file.before, at) for at in old}
        unexplained = new_texts - old_texts
        for at in sorted(new, key=lambda at: _with_neighbours(file.after, at) in old_places):
            if _take(unexplained, file.after[at]):
                added.append((file, at))
    for file, at in added:
        if not _take(moved, file.after[at]):
            yield file, at


def _matching(rule: Rule, pattern: str, lines: Sequence[str]) -> dict[int, int]:
    """Return the number of matches in each line that has some and is not exempt, by its index."""
    found = patterns.lines_with(pattern, lines)
    return {
        at: patterns.count(pattern, lines[at])
        for at in found
        if not patterns.is_in(rule.unless, lines[at])
    }


def _is_exempt(rule: Rule, file: Versions) -> bool:
    return any(patterns.lines_with(one, [*file.after, *file.rest]) for one in rule.unless_file)


def _with_neighbours(lines: Sequence[str], at: int) -> tuple[str, ...]:
    return tuple(lines[max(at - 1, 0) : at + 2])


def _take(texts: Counter[str], line: str) -> bool:
    """Remove the line from `texts`, and return whether it was there."""
    texts[line.strip()] -= 1
    return texts[line.strip()] >= 0


def _finding(
    one: MemoryRule, path: str | None, number: int | None, line: str, pattern: str = ""
) -> Finding:
    # Masking comes first, because a secret that is cut short is not found.
    line = text.one_line(excerpts.mask_lines(line)).strip()
    start = line.find(max(pattern.split("*"), key=len))
    if start > MAX_EVIDENCE // 2:
        line = "…" + line[start - MAX_EVIDENCE // 4 :]
    evidence = text.clip(line, MAX_EVIDENCE)
    return Finding(one.id, one.name, one.description, RULE, path, number, evidence, one.is_enforced)


def _distinct(findings: Sequence[Finding]) -> list[Finding]:
    """Return one finding for each memory and place. Enforced rules come first, and so win."""
    by_place: dict[tuple[object, ...], Finding] = {}
    for one in findings:
        by_place.setdefault((one.id, one.path, one.line or one.evidence), one)
    return list(by_place.values())
