"""`lore setup` and `lore uninstall`, which show a plan, ask and carry it out."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import click

from lore_hooks import agents, model_command, recall
from lore_hooks.cli import config_commands, cues_commands, options, output, progress, prompts
from lore_hooks.cues import coverage
from lore_hooks.doctor import suggestions
from lore_hooks.git import commands
from lore_hooks.git.commands import GitError
from lore_hooks.installers import git_hooks, setup_steps
from lore_hooks.installers import uninstall as installers_uninstall
from lore_hooks.installers.setup_steps import Plan
from lore_hooks.installers.uninstall import Removal
from lore_hooks.memories.memory import INDEX, Memory
from lore_hooks.project import Project, locate, open_project
from lore_hooks.search import git_changes
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError, explain

# These limit the search for an example command to suggest after setup.
_MAX_TRIES = 10
_MAX_WORDS = 8


@click.command()
@prompts.yes
@options.dry_run
def setup_command(yes: bool, dry_run: bool) -> None:
    """Install the git hooks and connect your agents.

    It shows what it will do and asks. It also asks whether the agents may save memories, and
    whether a model should write the missing cues; --yes means no to both. Run it in each
    repository; outside one, it only connects the agents. `lore uninstall` undoes it.

    \b
    lore setup
    lore setup --dry-run
    """
    if not yes and not dry_run:
        prompts.require_terminal()
    project = open_project(read_only=True)
    plan = setup_steps.plan(project)
    output.say(*plan.found)
    if plan.steps:
        output.say("", "Lore will:")
        for step in plan.steps:
            output.say(f"  {step.title}", *(f"    {path}" for path in step.paths))
    if dry_run:
        _print_problems(plan)
        output.say("", "Nothing was changed (--dry-run).")
        return
    if plan.steps and not yes:
        prompts.confirm_or_exit(default=True)
        if plan.connects_read_only and _ask_to_allow_writing(plan.connects_read_only):
            plan = setup_steps.plan(project, writers=plan.connects_read_only)
    output.say("")
    _run_steps(plan)
    _finish(plan, project, may_ask=not yes)
    _print_problems(plan)
    if plan.problems:
        raise click.exceptions.Exit(1)


def _ask_to_allow_writing(names: list[str]) -> bool:
    """Return whether the user lets these agents save memories."""
    titles = ", ".join(agents.CONNECTABLE[name].title for name in names)
    output.say(
        "",
        f"{titles} can also save, change and delete memories through lore, so that the next "
        "agent can pick up the work. `lore restore` undoes such a change.",
    )
    return prompts.ask_yes_or_no("May agents save memories?")


def _run_steps(plan: Plan) -> None:
    """Run the plan's steps. A step that fails is added to `plan.problems`, and the rest go on."""
    if plan.layout.common_dir:
        git_hooks.register_repository(plan.layout)
    left = list(plan.left_to_user)
    for step in plan.steps:
        try:
            step.run()
        except (LoreError, OSError) as error:
            plan.problems.append(f"{step.title}: {explain(error)}")
            if step.agent:
                plan.access[step.agent] = setup_steps.NOT_CONNECTED
        else:
            output.say(step.done)
            left += step.left_to_user
    if not plan.steps:
        output.say("Nothing to change.")
    if plan.read_only:
        output.say(f"To let an agent save memories: lore connect {plan.read_only[0]} --allow-write")
    if left:
        output.say("", "Left for you:")
        for line in left:
            # An indented line is meant to be pasted, so it must not be wrapped.
            if line.startswith(" "):
                output.verbatim(f"  {line}")
            else:
                output.say(f"  {line}")
    output.say("")


def _finish(plan: Plan, project: Project, *, may_ask: bool) -> None:
    """Index the memories, offer to write their cues, and print the status and one thing to try."""
    status = {"Git hooks": setup_steps.hooks_status(project), "Agents": plan.agents_status()}
    suggestion = "lore setup   # in a repository, to install its git hooks"
    if plan.layout.common_dir:
        try:
            project = options.load_project(None)
            with progress.spinner("Indexing the memories"):
                memories = [one for one in recall.memories(project) if one.memory_type != INDEX]
                suggestion = _example_command(project, memories)
            status["Memories"] = _memories_status(memories)
            if memories:
                status["Cues"] = _settle_cues(plan, project, may_ask=may_ask)
            elif hints := suggestions.link_hints(project):
                output.verbatim(*hints, "")
        except (LoreError, OSError) as error:
            plan.problems.append(f"The memories were not indexed: {explain(error)}")
            status["Memories"] = "not indexed"
            suggestion = "lore doctor"
    output.say("Status:", *(f"  {name:11}{value}" for name, value in status.items()), "", "Try:")
    output.verbatim(f"  {suggestion}")


def _memories_status(memories: list[Memory]) -> str:
    counts = Counter(memory.source_tool for memory in memories)
    sources = [f"{counts[source]} from {source}" for source in agents.SOURCES if counts[source]]
    return ", ".join(sources) or "none yet; they appear as your agents save them"


def _settle_cues(plan: Plan, project: Project, *, may_ask: bool) -> str:
    """Offer to write the missing cues, and return their status afterwards."""
    configured = project.settings.model_command.strip()
    try:
        if configured:
            model_command.from_setting(configured)
    except LoreError as error:
        # Cues are optional, so lore is set up all the same.
        output.warn([explain(error)])
        remedy = f"{model_command.SETTING} cannot be run"
    else:
        try:
            if may_ask and cues_commands.offer_to_write(project):
                output.say("")
        except (LoreError, OSError) as error:
            plan.problems.append(f"Write the cues: {explain(error)}")
        remedy = "see `lore cues --help`"
    lacking = len(coverage.without_current_cues(project))
    if not lacking:
        return "up to date"
    return f"missing for {text.count(lacking, 'memory', 'memories')} (optional; {remedy})"


def _print_problems(plan: Plan) -> None:
    if plan.problems:
        output.notice("", "Not set up. Mend this, and run `lore setup` again:")
        output.notice(*(f"  {problem}" for problem in plan.problems))


def _example_command(project: Project, memories: list[Memory]) -> str:
    """Return a command to try: if possible, a `lore relevant` that finds a memory here."""
    if not memories:
        return "lore remember --help"
    newest = sorted(memories, key=lambda memory: memory.modified, reverse=True)
    for path in islice(_named_files(project, newest), _MAX_TRIES):
        if _has_reminders(project, (path,), ""):
            return shlex.join(["lore", "relevant", path])
    for memory in newest[:_MAX_TRIES]:
        masked = memory.masked()
        words = re.findall(r"\w[\w-]+", masked.description or masked.name)
        about = " ".join(words[:_MAX_WORDS])
        if about and _has_reminders(project, (), about):
            return shlex.join(["lore", "relevant", "--about", about])
    return "lore brief"


def _named_files(project: Project, memories: list[Memory]) -> Iterator[str]:
    """Yield the first tracked file that each memory names, relative to the working folder."""
    try:
        tracked = [
            path for path in commands.get_tracked_files(project.layout) if path.isprintable()
        ]
    except GitError:
        return
    by_name = {os.path.basename(path): path for path in tracked if "." in path}
    by_name.update({path: path for path in tracked})
    for memory in memories:
        for word in re.findall(r"[\w./-]+", f"{memory.description} {memory.content}"):
            path = by_name.get(word.rstrip("."))
            if not path:
                continue
            relative = os.path.relpath(project.top / path)
            if not relative.startswith("-"):
                yield relative
                break


def _has_reminders(project: Project, paths: tuple[str, ...], about: str) -> bool:
    """Return whether `lore relevant` finds a memory for these paths or this description."""
    change, _ = git_changes.choose(
        project, paths, staged=False, unstaged=False, branch=False, about=about
    )
    return bool(recall.relevant(project, lambda: change, bodies=False))


@click.command()
@click.option(
    "--purge", is_flag=True, help="Also delete lore's data, with the history of memories."
)
@prompts.only_me
@prompts.yes
@options.dry_run
def uninstall_command(purge: bool, only_me: bool | None, yes: bool, dry_run: bool) -> None:
    """Remove lore from every repository and agent.

    The agents' own memories always stay. If pre-commit runs lore, it asks whether you mean only
    yourself or the whole team. --yes alone means the team, except where you chose --only-me before.

    \b
    lore uninstall --dry-run
    lore uninstall --only-me --yes
    lore uninstall --purge
    """
    if not yes and not dry_run:
        prompts.require_terminal()
    planned = installers_uninstall.plan(locate(None), purge=purge, only_me=only_me)
    if planned.run_by_pre_commit and only_me is None:
        if yes or dry_run:
            planned.notes.append("--only-me turns lore off for you, and edits no shared file.")
        elif config_commands.ask_if_only_me(planned.run_by_pre_commit):
            planned = installers_uninstall.plan(locate(None), purge=purge, only_me=True)
    _print_removal_plan(planned, purge)
    if planned.steps and not dry_run:
        if not yes:
            prompts.confirm_or_exit(default=False)
        output.say("")
        for step in planned.steps:
            with planned.collecting_errors(""):
                output.say(*step.run())
    if planned.problems:
        output.notice("Lore cannot remove these:")
        output.notice(*(f"  {problem}" for problem in dict.fromkeys(planned.problems)))
    if dry_run:
        output.say("Nothing was changed (--dry-run).")
    elif planned.problems:
        raise click.exceptions.Exit(1)
    else:
        output.say("", "Restart any running agent. Then remove the program itself, such as with:")
        output.say("  pipx uninstall lore-hooks")


def _print_removal_plan(planned: Removal, purge: bool) -> None:
    if planned.steps:
        output.say("Lore will:", *(f"  {step.title}" for step in planned.steps))
    else:
        output.say("Lore found nothing that it can remove.")
    output.say(*planned.notes)
    for root in planned.gone:
        output.say(f"{root} is gone. If it was moved, run this command in its new place too.")
    for path in planned.kept:
        output.say(f"{path} stays, because lore did not make it.")
    if not purge:
        output.say("Lore's settings, cache and history of memories stay. --purge deletes them.")
    elif planned.steps:
        output.say("The history of your memories goes too: nothing can be restored afterwards.")
        output.say("So do lore's settings, cues, mutes and drafts. The agents' own memories stay.")
