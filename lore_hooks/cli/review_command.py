"""`lore review`, which asks what to do with each memory that needs attention."""

from collections import Counter
from itertools import chain

import click

from lore_hooks import recall
from lore_hooks.agents import shared
from lore_hooks.cli import options, output, progress, prompts, render, write_commands
from lore_hooks.cli.output import style
from lore_hooks.doctor import review_queue
from lore_hooks.doctor.review_queue import Item
from lore_hooks.memories import pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.state import marks
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError, explain

EXIT_INTERRUPTED = 130
# These rows stay free for the question and for the result of the previous answer.
SPARE_LINES = 8
OUTCOMES = {
    "keep": "kept",
    "edit": "edited",
    "mute": "muted",
    "forget": "forgotten",
    "skip": "skipped",
}


@click.command()
@options.limit(default=20, help="At most this many memories.")
@options.project
def review_command(limit: int, path: str | None) -> None:
    """Go through conflicts and stale, duplicate and old memories.

    Keep, edit, mute or forget each one. A memory that you keep does not come up again until it
    changes. Without a terminal, the memories are only listed.

    \b
    lore review
    lore review --limit 5
    """
    project = options.load_project(path)
    with progress.spinner("Checking the memories"):
        items = review_queue.due_items(project)
    if not items:
        output.say("No memory needs a look.")
        return
    answers: Counter[str] = Counter()
    try:
        if prompts.is_interactive():
            _review_items(project, items[:limit], answers)
        else:
            _print_items(items[:limit])
    except KeyboardInterrupt:
        output.say("")
        click.get_current_context().exit(EXIT_INTERRUPTED)
    finally:
        _print_summary(answers)
    if not prompts.is_interactive() or answers.total() == limit:
        output.report_truncation(limit, len(items))


def _print_items(items: list[Item]) -> None:
    for item in items:
        output.say(text.one_line(item.memory.id))
        for reason in item.reasons:
            output.say(f"  {reason.kind}: {text.one_line(reason.detail)}")


def _review_items(project: Project, waiting: list[Item], answers: Counter[str]) -> None:
    """Show each memory and ask what to do with it, counting the choices in `answers`."""
    while waiting:
        item = waiting.pop(0)
        memory = _reload_memory(project, item.memory.id)
        if not memory:
            continue
        position = answers.total() + 1
        heading = ["", style(f"Memory {position} of {position + len(waiting)}", bold=True)]
        for reason in item.reasons:
            label = style(f"{reason.kind.capitalize()}:", fg="yellow", bold=True)
            heading.append(f"{label} {style(text.one_line(reason.detail))}")
        # The reason must still be on the screen when the question comes.
        output.print_one_screen(
            chain(heading, [""], render.memory_details(memory)), spare=SPARE_LINES
        )
        choice = _ask_and_apply(project, memory)
        if choice == prompts.QUIT:
            return
        answers[choice] += 1
        if choice in ("edit", "forget"):
            with progress.spinner("Checking the memories"):
                waiting = review_queue.still_due(project, waiting)


def _reload_memory(project: Project, memory_id: str) -> Memory | None:
    """Return the memory as it is now, or None if it was deleted since the review began."""
    return next((one for one in recall.memories(project) if one.id == memory_id), None)


def _ask_and_apply(project: Project, memory: Memory) -> str:
    """Ask until a choice has been carried out, and return that choice."""
    choices = list(OUTCOMES)
    if not memory.id.startswith(shared.PREFIX) or pointers.is_index(memory.key):
        choices = ["keep", "mute", "skip"]
        output.say("", "Lore cannot edit or forget this one. To correct it, open its file.")
    while True:
        output.say("")
        choice = prompts.choose([*choices, "view"])
        try:
            if _apply_choice(project, memory, choice):
                return choice
        except (OSError, LoreError) as error:
            output.notice(f"lore: {explain(error)}")


def _apply_choice(project: Project, memory: Memory, choice: str) -> bool:
    """Carry out the choice, and return whether the review can move on from this memory."""
    if choice == "view":
        output.page(render.memory_details(memory))
        return False
    if choice == "edit":
        return write_commands.edit_in_editor(project, memory.id)
    if choice == "keep":
        marks.record_review(project.id, memory.id, memory.digest)
    elif choice == "mute":
        marks.mute(project.id, memory.id)
    elif choice == "forget":
        write_commands.forget_memories(project, [memory.id])
    return True


def _print_summary(answers: Counter[str]) -> None:
    parts = [f"{answers[choice]} {word}" for choice, word in OUTCOMES.items() if answers[choice]]
    if parts:
        output.say("", ", ".join(parts) + ".")
