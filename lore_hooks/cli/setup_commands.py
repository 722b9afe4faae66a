"""`lore setup` and `lore uninstall`, which show a plan, ask and carry it out."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import click

from lore_hooks import agents, recall
from lore_hooks.cli import cues_commands, options, output, progress, prompts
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
    if plan.layout.common_dir:
        _prepare_memories(plan, may_ask=not yes)
    else:
        output.say("Next, run `lore setup` in a repository, to install its git hooks.")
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


def _prepare_memories(plan: Plan, *, may_ask: bool) -> None:
    """Index the memories and offer to write their cues. A failure is added to `plan.problems`."""
    try:
        project = options.load_project(None)
        _index_and_suggest(project)
    except (LoreError, OSError) as error:
        plan.problems.append(f"The memories were not indexed: {explain(error)}")
        return
    if may_ask:
        try:
            cues_commands.offer_to_write(project)
        except (LoreError, OSError) as error:
            plan.problems.append(f"Write the cues: {explain(error)}")


def _index_and_suggest(project: Project) -> None:
    """Index the project's memories, and suggest commands to try."""
    with progress.spinner("Indexing the memories"):
        memories = [memory for memory in recall.memories(project) if memory.memory_type != INDEX]
        reminder = _example_command(project, memories)
    if not memories:
        output.say("This repository has no memories yet. They appear as your agents save them.")
        output.say("To write one yourself, see `lore remember --help`.")
        output.verbatim(*suggestions.link_hints(project))
        return
    counts = Counter(memory.source_tool for memory in memories)
    sources = [f"{counts[source]} from {source}" for source in agents.SOURCES if counts[source]]
    output.say(f"Memories indexed: {', '.join(sources)}.", "", "Try:")
    if reminder:
        output.verbatim(f"  {reminder}")
    output.say("  lore brief", "  lore list")


def _print_problems(plan: Plan) -> None:
    if plan.problems:
        output.notice("", "Not set up. Mend this, and run `lore setup` again:")
        output.notice(*(f"  {problem}" for problem in plan.problems))


def _example_command(project: Project, memories: list[Memory]) -> str | None:
    """Return a `lore relevant` command that finds a memory here, or None if none tried does."""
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
    return None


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
@prompts.yes
@options.dry_run
def uninstall_command(purge: bool, yes: bool, dry_run: bool) -> None:
    """Remove lore from every repository and agent.

    The agents' own memories always stay.

    \b
    lore uninstall --dry-run
    lore uninstall --purge
    """
    if not yes and not dry_run:
        prompts.require_terminal()
    planned = installers_uninstall.plan(locate(None), purge=purge)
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
    for root in planned.gone:
        output.say(f"{root} is gone. If it was moved, run this command in its new place too.")
    for path in planned.kept:
        output.say(f"{path} stays, because lore did not make it.")
    if not purge:
        output.say("Lore's settings, cache and history of memories stay. --purge deletes them.")
    elif planned.steps:
        output.say("The history of your memories goes too: nothing can be restored afterwards.")
        output.say("So do lore's settings, cues, mutes and drafts. The agents' own memories stay.")
