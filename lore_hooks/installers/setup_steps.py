"""Plan the steps of `lore setup`. Planning changes nothing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lore_hooks import agents
from lore_hooks.agents.agent import Setup
from lore_hooks.git.layout import Layout
from lore_hooks.installers import connect, git_hooks, hook_status, other_tools, pre_commit
from lore_hooks.project import Project
from lore_hooks.util.errors import LoreError, explain

NOT_CONNECTED = "not connected"


@dataclass(frozen=True)
class Step:
    """One change that `lore setup` offers to make."""

    title: str
    paths: list[Path]
    run: Callable[[], object]
    # What to say once it has run.
    done: str
    left_to_user: Sequence[str] = ()
    # The title of the agent that it connects, if any.
    agent: str | None = None


@dataclass
class Plan:
    """What `lore setup` found, what it would do, and what it cannot do."""

    layout: Layout
    found: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    left_to_user: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # The agents that may not save memories, and those of them that a step connects.
    read_only: list[str] = field(default_factory=list)
    connects_read_only: list[str] = field(default_factory=list)
    # What each installed agent may do once the steps have run, by its title.
    access: dict[str, str] = field(default_factory=dict)

    def agents_status(self) -> str:
        """Return a line that names the agents, grouped by what they may do."""
        groups: dict[str, list[str]] = {}
        for title, access in self.access.items():
            groups.setdefault(access, []).append(title)
        parts = [f"{', '.join(titles)} ({access})" for access, titles in groups.items()]
        return "; ".join(parts) or "none found"


def plan(project: Project, writers: Collection[str] = ()) -> Plan:
    """Return the steps that install the git hooks and connect each installed agent.

    The agents named in `writers` may save memories, as may those that can already.
    """
    planned = Plan(project.layout)
    if project.layout.common_dir:
        planned.found.append(f"Repository: {project.root}")
        try:
            _plan_hooks(planned, project)
        except (LoreError, OSError) as error:
            planned.problems.append(f"Install the git hooks: {explain(error)}")
    else:
        planned.found.append("Repository: none here, so no git hooks")
    setups = connect.setups(project.settings)
    titles = []
    for name, setup in setups.items():
        if not connect.is_installed(name, setup):
            continue
        title = agents.CONNECTABLE[name].title
        titles.append(title)
        try:
            _plan_agent(planned, name, setup, allow_write=name in writers)
        except (LoreError, OSError) as error:
            planned.problems.append(f"Connect {title}: {explain(error)}")
            planned.access[title] = NOT_CONNECTED
    if titles:
        planned.found.append(f"Agents: {', '.join(titles)}")
    else:
        planned.found.append(f"Agents: none found (lore looks for {', '.join(setups)})")
    return planned


def hooks_status(project: Project) -> str:
    """Return a line that says whether the hooks that remind will run."""
    if not project.layout.common_dir:
        return "none, because this is not a repository"
    try:
        hooks = [hook for hook in hook_status.statuses(project) if hook.stage in git_hooks.STAGES]
    except (LoreError, OSError):
        return "unknown; see `lore hooks status`"
    if not any(hook.routes for hook in hooks):
        return "not installed"
    if not all(hook.routes and not hook.problems and not hook.conflicts for hook in hooks):
        return "need attention; see `lore hooks status`"
    routes = dict.fromkeys(route for hook in hooks for route in hook.routes)
    installed = "installed via " + " and ".join(routes)
    silenced = [line for hook in hooks for line in hook.remarks if line.startswith("silent")]
    return "; ".join([installed, *dict.fromkeys(silenced)])


def _plan_hooks(planned: Plan, project: Project) -> None:
    """Add the step that installs the git hooks, unless they work already."""
    layout = project.layout
    if pre_commit.has_opted_out(layout):
        title = "Turn lore's pre-commit hooks on again"
        done = "Turned lore's pre-commit hooks on again."
        planned.steps.append(Step(title, [], lambda: pre_commit.opt_in(layout), done))
        listed, runners = pre_commit.listed_ids(layout), pre_commit.runners(layout)
        if all(f"lore-{stage}" in listed and stage in runners for stage in git_hooks.STAGES):
            return
    statuses = [hook for hook in hook_status.statuses(project) if hook.stage in git_hooks.STAGES]
    if all(hook.routes and not hook.problems for hook in statuses):
        if other_tools.jujutsu_workspace(layout):
            planned.left_to_user.append(other_tools.JUJUTSU_RUNS_NO_HOOKS)
        return
    folder = git_hooks.usable_folder(layout)
    paths = [folder / stage for stage in git_hooks.STAGES]
    paths = [path for path in paths if not git_hooks.is_left_to_lefthook(path)]
    if git_hooks.is_shared(layout, folder):
        planned.left_to_user.append(f"The hooks folder {folder} is tracked or shared.")
    elif paths:
        done = "Installed the git hooks."
        planned.steps.append(
            Step("Install the git hooks", paths, lambda: git_hooks.install(layout), done)
        )
    planned.left_to_user += git_hooks.manual_steps(layout, folder)


def _plan_agent(planned: Plan, name: str, setup: Setup, *, allow_write: bool) -> None:
    """Add the step that connects an agent with its current options, unless it is up to date."""
    title = agents.CONNECTABLE[name].title
    chosen = connect.current_choices(setup)
    allow_write = allow_write or chosen.allow_write
    wanted = connect.commands_for(
        name, allow_write=allow_write, reminders=chosen.reminders, guard=chosen.guard
    )
    paths = [file.path for file in connect.plan(setup, wanted)]
    planned.access[title] = "may read and save" if allow_write else "may read"
    if not allow_write:
        planned.read_only.append(name)
    if not paths:
        return
    if chosen.allow_write:
        access = "still save and delete memories"
    elif allow_write:
        access = "read, save and delete memories"
    else:
        access = "read the memories"
        planned.connects_read_only.append(name)
    done = f"Connected {title}, which may {access}."
    if not chosen.reminders:
        done += " Its reminders stay off."
    if not chosen.guard:
        done += " It stays without the guard."

    def run() -> None:
        # Plan again: a running agent may rewrite its files while the user reads the question.
        connect.apply(connect.plan(setup, wanted))

    left = [step if title in step else f"{title}: {step}" for step in setup.left_to_user]
    planned.steps.append(Step(f"Connect {title}", paths, run, f"{done} Restart it.", left, title))
