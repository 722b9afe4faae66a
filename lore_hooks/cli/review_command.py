"""lore review."""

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

INTERRUPTED = 130
# For the question, and for what the last answer did.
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
        click.get_current_context().exit(INTERRUPTED)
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
    while waiting:
        item = waiting.pop(0)
        note = _reload_memory(project, item.memory.id)
        if not note:
            continue
        position = answers.total() + 1
        heading = ["", style(f"Memory {position} of {position + len(waiting)}", bold=True)]
        for reason in item.reasons:
            label = style(f"{reason.kind.capitalize()}:", fg="yellow", bold=True)
            heading.append(f"{label} {style(text.one_line(reason.detail))}")
        # The reason must still be on the screen when the question comes.
        output.print_one_screen(
            chain(heading, [""], render.memory_details(note)), spare=SPARE_LINES
        )
        choice = _ask_and_apply(project, note)
        if choice == prompts.QUIT:
            return
        answers[choice] += 1
        if choice in ("edit", "forget"):
            with progress.spinner("Checking the memories"):
                waiting = review_queue.still_due(project, waiting)


def _reload_memory(project: Project, memory_id: str) -> Memory | None:
    """An agent may have changed or deleted it since the review began."""
    for one in recall.memories(project):
        if one.id == memory_id:
            return one
    return None


def _ask_and_apply(project: Project, note: Memory) -> str:
    """Ask until an answer has been carried out."""
    choices = list(OUTCOMES)
    if not note.id.startswith(shared.PREFIX) or pointers.is_index(note.key):
        choices = ["keep", "mute", "skip"]
        output.say("", "Lore cannot edit or forget this one. To correct it, open its file.")
    while True:
        output.say("")
        choice = prompts.choose([*choices, "view"])
        try:
            if _apply_choice(project, note, choice):
                return choice
        except (OSError, LoreError) as error:
            output.notice(f"lore: {explain(error)}")


def _apply_choice(project: Project, note: Memory, choice: str) -> bool:
    if choice == "view":
        output.page(render.memory_details(note))
        return False
    if choice == "edit":
        return write_commands.edit_in_editor(project, note.id)
    if choice == "keep":
        marks.record_review(project.id, note.id, note.digest)
    elif choice == "mute":
        marks.mute(project.id, note.id)
    elif choice == "forget":
        write_commands.forget_memories(project, [note.id])
    return True


def _print_summary(answers: Counter[str]) -> None:
    parts = [f"{answers[choice]} {word}" for choice, word in OUTCOMES.items() if answers[choice]]
    if parts:
        output.say("", ", ".join(parts) + ".")
