"""Run all the doctor's checks, and collect the results as data.

The field names of these classes are the keys of `lore doctor --format json`.
"""

import os
from dataclasses import dataclass

from lore_hooks import agents, recall
from lore_hooks.agents import shared
from lore_hooks.checks import in_force
from lore_hooks.cues import coverage
from lore_hooks.doctor import contents, fixes, store_checks, suggestions, visibility
from lore_hooks.doctor.finding import Finding
from lore_hooks.hooks.git import script
from lore_hooks.installers import connect, git_hooks, hook_status, other_tools
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.mirror import database
from lore_hooks.project import Project
from lore_hooks.semantic import model, vectors
from lore_hooks.state import last_sync, marks
from lore_hooks.util.errors import LoreError, explain


@dataclass(frozen=True)
class StoreReport:
    """A store that lore reads, and how many memories it holds."""

    source: str
    folder: str
    count: int
    chosen_by: str


@dataclass(frozen=True)
class CueReport:
    """How many of the project's memories have cues."""

    # The number of memories. The name is a released JSON key.
    notes: int
    # This count includes the memories whose cues are outdated.
    with_cues: int
    outdated: int
    # The command that writes the rest, if any are missing or outdated.
    remedy: str | None


@dataclass(frozen=True)
class Report:
    """Everything that `lore doctor` shows."""

    root: str
    root_is: str
    stores: list[StoreReport]
    # None if there is no file: there are no memories, or the cache cannot be written.
    mirror: str | None
    hooks: dict[str, str]
    agents: dict[str, str]
    findings: list[Finding]
    cues: CueReport
    # The connected agents that get no reminders, and those that have no guard.
    agents_without_reminders: list[str]
    agents_without_guard: list[str]
    # The files that --fix would change, and the folder of the hooks if it would mend those.
    fixable: list[str]
    sync_url: str | None
    # Seconds since 1970, or None if the project was never synced.
    last_synced: float | None


def examine(project: Project) -> Report:
    """Run every check on the project, and return the report."""
    try:
        memories = recall.memories(project)
        in_force.load(project)  # It warns of invalid rules, and of damaged approvals.
    except LoreError as error:
        memories = []
        project.warn(str(error))
    stores = []
    findings = (
        store_checks.find_history_problems(project)
        + store_checks.find_orphaned_stores(project)
        + store_checks.find_shared_stores(project)
    )
    paths = {one.file_path: None for one in memories}
    for store in agents.find_stores(project):
        own = [one for one in memories if one.file_path.startswith(f"{store.folder}{os.sep}")]
        if own or store.prefix == shared.PREFIX:
            stores.append(
                StoreReport(store.prefix[:-1], str(store.folder), len(own), store.chosen_by)
            )
            paths |= {str(store.folder / name): None for name in pointers.index_files(store)}
        if store.prefix == shared.PREFIX:
            findings += visibility.find_invisible(store, own)
            findings += visibility.find_ignored_settings(project)
    # A linked memory is checked and fixed in its own project.
    unlinked = [one for one in memories if not one.linked_from]
    findings += [*contents.find_stale_paths(project, unlinked), *contents.find_secrets(paths)]
    findings += [
        *contents.find_duplicates(unlinked),
        *contents.find_dead_references(memories),
        *_missing_model(project),
    ]
    findings += contents.find_conflict_markers(paths)
    reported = {finding.file for finding in findings if finding.detail == visibility.NOT_UTF_8}
    findings += contents.find_non_utf8_files(path for path in paths if path not in reported)
    findings += suggestions.find_unlinked(project, has_memories=bool(memories))
    fixable = [str(change.path) for change in fixes.plan(project, memories, findings)]
    cues = _cue_report(project, memories)
    remedy = "Do as it says, or mend or delete the file."
    findings += [
        Finding("unread", "lore left something out", remedy, "", warning)
        for warning in project.warnings
    ]
    hooks = _check_hooks(project, findings, fixable)
    mirror_path = database.path_for(project)
    mirror = str(mirror_path) if os.path.exists(mirror_path) else None
    setups = connect.setups(project.settings)
    connections = {name: connect.status(name, setup) for name, setup in setups.items()}
    return Report(
        project.layout.root,
        project.layout.how,
        stores,
        mirror,
        hooks,
        connections,
        findings,
        cues,
        [name for name, state in connections.items() if connect.NO_REMINDERS in state],
        [name for name, state in connections.items() if connect.NO_GUARD in state],
        fixable,
        project.settings.sync_url or None,
        _last_synced(project),
    )


def _missing_model(project: Project) -> list[Finding]:
    """Return a finding if search by meaning is on but its model's files are missing."""
    folder = vectors.model_folder(project)
    if not folder:
        return []
    missing = [name for name in model.FILES if not os.path.isfile(folder / name)]
    if not missing:
        return []
    exists = os.path.isdir(folder)
    detail = f"it lacks {', '.join(missing)}" if exists else "the folder does not exist"
    problem = "search by meaning is on, but its model is missing"
    remedy = "Run `lore semantic enable`, or `lore semantic disable`."
    return [Finding("model", problem, remedy, str(folder), detail)]


def _last_synced(project: Project) -> float | None:
    last = last_sync.read(project.id)
    return last.time if last else None


def _cue_report(project: Project, memories: list[Memory]) -> CueReport:
    problem = marks.mutes_problem(project.id)
    if problem:
        project.warn(problem)
    statuses = [entry.status for entry in coverage.pair_with_cues(project, memories)]
    current = statuses.count(coverage.CURRENT)
    outdated = statuses.count(coverage.OUTDATED)
    remedy = coverage.command_to_write(project) if current < len(statuses) else None
    return CueReport(len(statuses), current + outdated, outdated, remedy)


def _check_hooks(project: Project, findings: list[Finding], fixable: list[str]) -> dict[str, str]:
    """Return a summary of each git hook, and add to `findings` and `fixable`."""
    if other_tools.jujutsu_workspace(project.layout):
        findings.append(
            Finding(
                "jujutsu",
                other_tools.JUJUTSU_RUNS_NO_HOOKS,
                "",
                str(project.top),
                needs_action=False,
            )
        )
    if not project.layout.common_dir:
        return {}
    try:
        statuses = hook_status.statuses(project)
    except OSError as error:
        return {"git": f"not checked: {explain(error)}"}
    for status in statuses:
        for problem in status.problems:
            detail = f"{status.stage}: {problem}"
            findings.append(Finding("hook", "an installed hook will not fire", "", "", detail))
        for conflict in status.conflicts:
            detail = f"{status.stage}: {conflict}"
            findings.append(Finding("hook", "a hook is not set up to run", "", "", detail))
    if _reinstall_fixes_hooks(project, statuses):
        fixable.append(str(git_hooks.own_folder(project.layout)))
    return {status.stage: "; ".join([status.summary, *status.remarks]) for status in statuses}


def _reinstall_fixes_hooks(project: Project, statuses: list[hook_status.HookStatus]) -> bool:
    """Return whether installing the hooks again would fix their problems.

    That holds only for plain hooks in git's own folder. Any other set-up needs the user's choice.
    """
    if not any(status.problems for status in statuses):
        return False
    if any("pre-commit" in status.routes for status in statuses):
        return False
    folder = git_hooks.own_folder(project.layout)
    if git_hooks.hooks_folder(project.layout) != folder:
        return False
    if git_hooks.is_shared(project.layout, folder):
        return False
    for stage in git_hooks.STAGES:
        hook = folder / stage
        if any(path.is_symlink() for path in folder.glob(f"{stage}*")):
            return False
        if git_hooks.is_left_to_lefthook(hook) or git_hooks.has_stranded_hook(hook):
            return False
        # Its lines are in a file that only a framework, which is gone, would run.
        if os.path.exists(f"{hook}{script.LEGACY_SUFFIX}") and not script.framework(str(hook)):
            return False
    return True
