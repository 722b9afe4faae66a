"""Report which git hooks are installed, and what would keep them from firing."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lore_hooks.git import refs
from lore_hooks.hooks.git import script
from lore_hooks.installers import git_hooks, other_tools, pre_commit, pre_commit_config
from lore_hooks.project import Project
from lore_hooks.state import enforced
from lore_hooks.util import files
from lore_hooks.util.errors import LoreError, explain

_SHOW_SETTINGS = {"post-checkout": "checkout.show", "prepare-commit-msg": "commit.show"}
_TURNED_OFF = "pre-commit has it, but you turned that off (`lore setup` turns it on)"


@dataclass(frozen=True)
class HookStatus:
    """The state of lore's hook at one git stage."""

    stage: str
    # What runs the hook: "git", "lefthook" or "pre-commit".
    routes: list[str]
    # What keeps it from firing.
    problems: list[str]
    # What else the user should know, such as a setting that keeps it quiet.
    remarks: list[str]
    # What else needs action, and is not mended by installing the plain hooks.
    conflicts: list[str]

    @property
    def summary(self) -> str:
        if not self.routes:
            return "not installed"
        return "installed via " + " and ".join(self.routes)


def statuses(project: Project) -> list[HookStatus]:
    """Return the status of the two hooks that remind, and of any that should check commits."""
    found = [_status(project, stage) for stage in git_hooks.STAGES]
    if enforcing := of_enforcing(project):
        found.append(enforcing)
    is_check_listed = pre_commit_config.CHECK_ID in pre_commit.listed_ids(project.layout)
    if is_check_listed and pre_commit.has_opted_out(project.layout):
        # pre-commit still prints "Passed" for it, so it is easy to forget that it is off.
        found.append(HookStatus(pre_commit_config.CHECK_ID, [], [], [_TURNED_OFF], []))
    return found


def of_enforcing(project: Project) -> HookStatus | None:
    """Return the status of the commit-msg hook, or None if it is neither there nor needed."""
    stage = script.ENFORCING_STAGE
    routes, problems, conflicts = _direct_routes(project, stage, "lore enforce NAME")
    is_needed = bool(enforced.read(project.id))
    if not routes and not is_needed:
        return None
    remarks = []
    if not routes:
        conflicts.append(
            "rules are enforced, but no hook stops a commit. "
            "Run `lore enforce NAME`, or add `--undo` to do without."
        )
    elif not is_needed:
        remarks.append("idle, because nothing is enforced")
    if script.is_silenced():
        remarks.append("off, because LORE_HOOKS=0 is set")
    # `lore setup` and `lore doctor --fix` never install this hook, so they mend nothing here.
    return HookStatus(stage, routes, [], remarks, problems + conflicts)


def _direct_routes(
    project: Project, stage: str, remedy: str
) -> tuple[list[str], list[str], list[str]]:
    """Return the routes, problems and conflicts of a hook that git or lefthook runs."""
    layout = project.layout
    active = git_hooks.hooks_folder(layout)
    own = git_hooks.own_folder(layout)
    routes = []
    problems = []
    conflicts = []
    hook = active / stage
    places = [*git_hooks.hook_files(active, stage), *git_hooks.hook_files(own, stage)]
    path = next((path for path in places if script.program_in(str(path))), None)
    if path:
        routes.append("git")
        problem = _plain_hook_problem(path, active, stage)
        if problem:
            problems.append(f"{problem}. Run `{remedy}`.")
        if git_hooks.has_lost_chain(layout, path):
            conflicts.append(
                f"{path} no longer finds your own hook, which lore kept as {stage}.before-lore. "
                f"Put your hook in its place, and run `{remedy}`."
            )
    if other_tools.is_lefthook_file(hook) and other_tools.lefthook_config_with(layout, stage):
        # Lines left in a folder that git no longer uses do not matter then.
        routes, problems = ["lefthook"], []
        if not os.access(hook, os.X_OK):
            conflicts.append(f"{hook} is not executable. Run `lefthook install`.")
        if not script.can_run(f"lore-{stage}"):
            conflicts.append(f"lefthook cannot run lore-{stage}, which is not on PATH.")
    return routes, problems, conflicts


def _status(project: Project, stage: str) -> HookStatus:
    layout = project.layout
    active = git_hooks.hooks_folder(layout)
    hook = active / stage
    routes, problems, conflicts = _direct_routes(project, stage, "lore hooks install")
    remarks: list[str] = []
    is_wanted = project.settings.get(_SHOW_SETTINGS[stage]) != "off"
    try:
        listed = f"lore-{stage}" not in pre_commit_config.missing_ids(
            pre_commit.read_config(layout)
        )
    except (LoreError, OSError) as error:
        listed = False
        # A framework that runs at this stage fails on that file too.
        (conflicts if stage in pre_commit.runners(layout) else remarks).append(
            f"{pre_commit.CONFIG_FILE} was not checked: {explain(error)}"
        )
    runner = pre_commit.runners(layout).get(stage) if listed else None
    if listed and pre_commit.has_opted_out(layout):
        remarks.append(_TURNED_OFF)
        if not routes and is_wanted and git_hooks.was_installed(layout):
            problems.append(_describe_replaced(hook))
    elif runner:
        routes.append("pre-commit")
        problems += pre_commit.problems(layout, runner)
    elif listed and not routes and is_wanted:
        conflicts.append(
            f"{pre_commit.CONFIG_FILE} lists it, but pre-commit is not set up for it here. "
            "Run `lore hooks install --via pre-commit`."
        )
    elif not routes and is_wanted and git_hooks.was_installed(layout):
        problems.append(_describe_replaced(hook))
    if routes and stage == "post-checkout":
        conflicts += _lfs_conflict(active)
        remarks += _checkout_remarks(project)
    if not is_wanted:
        remarks.append(f"silent, because {_SHOW_SETTINGS[stage]} is off")
    if script.is_silenced():
        remarks.append("silent, because LORE_HOOKS=0 is set")
    return HookStatus(stage, routes, problems, remarks, conflicts)


def _describe_replaced(hook: Path) -> str:
    """Return what happened to a hook that was installed and no longer runs lore."""
    if other_tools.is_lefthook_file(hook):
        cause = f"lefthook writes {hook}, and does not run lore"
    elif os.path.lexists(hook):
        cause = f"another program has replaced {hook}"
    else:
        cause = f"{hook} has been removed"
    return f"{cause}. Run `lore hooks install`, or `lore hooks uninstall` to do without."


def _lfs_conflict(folder: Path) -> Iterator[str]:
    """Yield a message if git-lfs is in use but its post-checkout hook is missing."""

    def runs_lfs(pattern: str) -> bool:
        return any("git lfs" in files.read_line(path) for path in folder.glob(pattern))

    if runs_lfs("pre-push*") and not runs_lfs("post-checkout*"):
        yield (
            "git-lfs could not add its hook beside this one. "
            "Run `lore hooks uninstall`, `git lfs install`, and install lore's hooks again."
        )


def _checkout_remarks(project: Project) -> Iterator[str]:
    """Yield a message if there is no default branch to compare a branch with."""
    if refs.head(project.layout) and not refs.default_branch(project.layout):
        yield (
            'no "about this branch" lines, because there is no main, master or remote HEAD. '
            "`git remote set-head origin --auto` sets the last."
        )


def _plain_hook_problem(path: Path, active: Path, stage: str) -> str | None:
    """Return why the plain hook in `path` will not run lore, or None if it will."""
    hook = active / stage
    program = script.program_in(str(path)) or ""
    if path not in git_hooks.hook_files(active, stage):
        return f"core.hooksPath sends git to {active}, so {path} never runs"
    if path.suffix == script.LEGACY_SUFFIX and not script.framework(str(hook)):
        return f"nothing runs {path}"
    if not path.is_symlink() and git_hooks.is_broken(files.read(path, files.ANY_SIZE)):
        return f"{path} is not a shell script, so lore's lines break it"
    executables = [hook, path] if path.parent == active else [hook]
    for needed in executables:
        if not os.access(needed, os.X_OK):
            return f"{needed} is missing or not executable"
    if script.can_run(program):
        return None
    return f"{program} is gone" if os.path.dirname(program) else f"{program} is not on PATH"
