"""The command `lore enforce`, with which a person makes a memory's rules stop a commit."""

import json
import time
from collections.abc import Mapping, Sequence

import click

from lore_hooks import masking, recall
from lore_hooks.checks import breaches, in_force
from lore_hooks.checks.breaches import Finding
from lore_hooks.checks.in_force import MemoryRule
from lore_hooks.cli import options, output, progress, prompts
from lore_hooks.git import commands, refs
from lore_hooks.git.commands import Comparison, GitError
from lore_hooks.installers import git_hooks, hook_status
from lore_hooks.memories import memory
from lore_hooks.memories.memory import masked_id
from lore_hooks.memories.rules import COMMAND, Rule
from lore_hooks.project import Project
from lore_hooks.state import enforced
from lore_hooks.state.enforced import Approval
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

# These limit the trial of the rules on recent commits.
MAX_COMMITS = 100
MAX_SECONDS = 20
MAX_SHOWN = 20

_STATUS_NOTES = {
    "current": "",
    "changed": " (the memory now has other rules; `lore enforce NAME` shows them)",
    "missing": " (the memory is gone; `lore enforce NAME --undo` ends this)",
}


@click.command()
@click.argument("name", required=False, shell_complete=options.complete_name)
@click.option("--undo", is_flag=True, help="Let the memory's rules only warn again.")
@prompts.yes
@options.dry_run
@options.project
@options.form
def enforce_command(
    name: str | None, undo: bool, yes: bool, dry_run: bool, path: str | None, form: str
) -> None:
    """Make a memory's rules stop a commit, or list what is enforced.

    It shows the rules and what they match in recent commits, and asks. The rules that you approve
    stay in force even if an agent changes the memory.

    \b
    lore enforce no-dialogs
    lore enforce no-dialogs --undo
    lore enforce
    """
    if undo and name is None:
        raise click.UsageError("--undo needs the NAME of a memory.")
    if form == "json" and name is not None:
        raise click.UsageError("--format json is for the list, so it goes without a NAME.")
    project = options.load_project(path)
    if problem := enforced.problem(project.id):
        project.warn(problem)
    approvals = enforced.read(project.id)
    if name is None:
        _list(project, approvals, form)
    elif undo:
        _undo(project, approvals, name, dry_run)
    else:
        _approve(project, approvals, name, yes, dry_run)


def remove_unused_hook(project: Project) -> None:
    """Remove the commit-msg hook if no approval is left."""
    is_unused = not enforced.read(project.id) and not enforced.problem(project.id)
    if is_unused and project.layout.common_dir:
        output.verbatim(*git_hooks.uninstall_enforcing(project.layout))


def _list(project: Project, approvals: Mapping[str, Approval], form: str) -> None:
    present = {one.id for one in recall.memories(project, bodies=False)}
    records = []
    lines = []
    for memory_id, approval in sorted(approvals.items()):
        status = "missing"
        if memory_id in present:
            is_same = set(in_force.of_memory(project, memory_id)) == set(approval.rules)
            status = "current" if is_same else "changed"
        records.append(
            {
                "id": masked_id(memory_id),
                "name": masking.mask(approval.name),
                "description": masking.mask(approval.description),
                "rules": [rule.record() for rule in approval.rules],
                "status": status,
            }
        )
        lines += [_label(memory_id) + _STATUS_NOTES[status], *map(_rule_line, approval.rules)]
    if form == "json":
        output.json(records)
    else:
        output.say(
            *lines or ["Nothing is enforced. `lore enforce NAME` enforces a memory's rules."]
        )
    if approvals:
        _warn_of_hook(project)


def _undo(project: Project, approvals: Mapping[str, Approval], name: str, dry_run: bool) -> None:
    # The approvals are searched first, because the memory may be deleted.
    ids = [
        memory_id
        for memory_id, approval in approvals.items()
        if name in _names(memory_id, approval)
    ]
    if len(ids) > 1:
        listed = ", ".join(map(_label, ids))
        raise LoreError(f"{name!r} matches {len(ids)} memories. Use one of these ids: {listed}")
    memory_id = ids[0] if ids else memory.named(recall.memories(project, bodies=False), name).id
    if memory_id not in approvals:
        output.say(f"{_label(memory_id)} is not enforced.")
    elif dry_run:
        output.say(f"{_label(memory_id)} is enforced. Nothing was changed (--dry-run).")
    else:
        enforced.remove(project.id, memory_id)
        output.say(f"{_label(memory_id)} is no longer enforced.")
    if not dry_run:
        remove_unused_hook(project)


def _names(memory_id: str, approval: Approval) -> list[str]:
    key = memory_id.partition(":")[2]
    return [memory_id, masked_id(memory_id), key, key.rpartition("/")[2], approval.name]


def _approve(
    project: Project, approvals: Mapping[str, Approval], name: str, yes: bool, dry_run: bool
) -> None:
    found = memory.named(recall.memories(project, bodies=False), name)
    label = _label(found.id)
    rules = in_force.of_memory(project, found.id)
    earlier = approvals[found.id].rules if found.id in approvals else []
    if not rules:
        advice = "Add some under `rules:` with `lore edit`, or see `lore cues write`."
        if earlier:
            advice = "Those that you approved stay in force until you add --undo."
        raise LoreError(f"{label} has no valid rules. {advice}")
    approval = Approval(found.name, found.description or "", rules)
    output.say(f"{label}: {text.one_line(masking.mask(approval.description))}".removesuffix(": "))
    output.say(*map(_rule_line, rules))
    if dropped := [rule for rule in earlier if rule not in rules]:
        output.say("These approved rules would no longer be enforced:", *map(_rule_line, dropped))
    output.say("")
    _show_trial(project, [MemoryRule(rule, found.id, "", "", True, found) for rule in rules])
    if dry_run:
        output.say("Nothing was changed (--dry-run).")
        return
    if not yes:
        prompts.require_terminal()
        prompts.confirm_or_exit(default=False)
    # The hook goes first. If it cannot be installed, nothing must seem to be enforced.
    report = git_hooks.install_enforcing(project.layout) if project.layout.common_dir else []
    enforced.put(project.id, found.id, approval)
    output.say(f"Approved {text.count(len(rules), 'rule')} of {label}.")
    output.verbatim(*report)
    _warn_of_hook(project)


def _show_trial(project: Project, rules: Sequence[MemoryRule]) -> None:
    """Print what the rules would have matched in the recent commits."""
    if any(one.rule.trigger == COMMAND for one in rules):
        output.say("A `command` rule applies to an agent's commands, not to commits.")
    if all(one.rule.trigger == COMMAND for one in rules) or not project.layout.git_dir:
        return
    try:
        with progress.spinner("Trying the rules on recent commits"):
            by_commit = _try_on_commits(project, rules)
    except GitError as error:
        output.say(f"The rules could not be tried on recent commits: {error}")
        return
    if not by_commit:
        output.say("There is no commit to try the rules on.")
        return
    lines = [
        f"  {commit[:7]} {text.one_line(one.place)}: {one.evidence}"
        for commit, findings in by_commit.items()
        for one in findings
    ]
    stopped = sum(map(bool, by_commit.values())) or "none"
    total = text.count(len(by_commit), "commit")
    output.say(f"This would have stopped {stopped} of the last {total}{':' if lines else '.'}")
    output.say(*lines[:MAX_SHOWN])
    if len(lines) > MAX_SHOWN:
        output.say(f"  and {len(lines) - MAX_SHOWN} more")


def _try_on_commits(project: Project, rules: Sequence[MemoryRule]) -> dict[str, list[Finding]]:
    """Return the findings in each recent commit that is no merge, newest first."""
    layout = project.layout
    if not refs.head(layout):
        return {}
    # The oldest commit of a shallow clone would seem to add every file.
    flags = ["-r", "--no-commit-id", *([] if commands.is_shallow(layout) else ["--root"])]
    ends_at = time.monotonic() + MAX_SECONDS
    found = {}
    messages = commands.get_messages(layout, ["--no-merges", "HEAD"], MAX_COMMITS)
    for commit, message in messages.items():
        comparison = Comparison("diff-tree", [*flags, commit, "--"])
        findings, gaps = breaches.in_comparison(project, rules, comparison)
        found[commit] = findings + breaches.in_message(rules, message)
        for gap in gaps:
            project.warn(f"not all of {commit[:7]} was checked: {gap}")
        if time.monotonic() > ends_at:
            break
    return found


def _warn_of_hook(project: Project) -> None:
    """Warn of whatever keeps the approved rules from stopping a commit."""
    if not project.layout.common_dir:
        project.warn("this is no git repository, so no hook checks commits")
    elif status := hook_status.of_enforcing(project):
        for line in status.conflicts + status.remarks:
            project.warn(f"{status.stage}: {line}")


def _label(memory_id: str) -> str:
    return text.one_line(masked_id(memory_id))


def _rule_line(rule: Rule) -> str:
    fields = (
        f"{key}: {json.dumps(items if len(items) > 1 else items[0], ensure_ascii=False)}"
        for key, items in rule.record().items()
    )
    return f"  {', '.join(fields)}"
