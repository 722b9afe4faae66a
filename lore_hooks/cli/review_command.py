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
from lore_hooks.memories.memory import Memory, rfc3339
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
ONE_BY_ONE = "one by one"


@click.command()
@options.limit(default=20, help="At most this many memories or series.")
@options.form
@options.project
def review_command(limit: int, form: str, path: str | None) -> None:
    """Go through the memories that may be out of date.

    These are conflicts, superseded, stale and duplicate memories, old plans, and series such as
    review-round-*. Keep, edit, mute or forget each one. A memory that you keep does not come up
    again until it changes. Without a terminal, or as JSON, they are only listed.

    \b
    lore review
    lore review --limit 5
    """
    project = options.load_project(path)
    with progress.spinner("Checking the memories"):
        items = review_queue.due_items(project)
    if form == "json":
        output.json([_record(item) for item in items[:limit]])
        output.report_truncation(limit, len(items))
        return
    if not items:
        output.say("No memory needs a look.")
        return
    answers: Counter[str] = Counter()
    has_quit = False
    try:
        if prompts.is_interactive():
            has_quit = not _review_items(project, items[:limit], answers)
        else:
            _print_items(items[:limit])
    except KeyboardInterrupt:
        output.say("")
        click.get_current_context().exit(EXIT_INTERRUPTED)
    finally:
        _print_summary(answers)
    if not has_quit:
        output.report_truncation(limit, len(items))


def _record(item: Item) -> dict[str, object]:
    """Return the JSON form of an item."""
    return {
        "id": item.id,
        "updated_at": rfc3339(item.memory.modified),
        "reasons": [reason._asdict() for reason in item.reasons],
        "members": [_record(member) for member in item.members],
    }


def _print_items(items: list[Item]) -> None:
    for item in items:
        output.say(text.one_line(item.id))
        for reason in item.reasons:
            output.say(f"  {reason.kind}: {text.one_line(reason.detail)}")


def _review_items(project: Project, waiting: list[Item], answers: Counter[str]) -> bool:
    """Show each item and ask what to do with it. Return False if the user quits.

    `answers` counts the memories for each choice.
    """
    position = 1
    while waiting:
        item = waiting.pop(0)
        memories = _reload_memories(project, item)
        if not memories:
            continue
        title = f"Memory {position} of {position + len(waiting)}"
        if item.members:
            title += f": the series {text.one_line(item.id)}"
        heading = ["", style(title, bold=True)]
        for reason in item.reasons:
            label = style(f"{reason.kind.capitalize()}:", fg="yellow", bold=True)
            heading.append(f"{label} {style(text.one_line(reason.detail))}")
        if item.members:
            shown = render.memory_list(memories, brief=True)
        else:
            shown = render.memory_details(memories[0])
        # The reason must still be on the screen when the question comes.
        output.print_one_screen(chain(heading, [""], shown), spare=SPARE_LINES)
        choice = _ask_and_apply(project, item, memories)
        if choice == prompts.QUIT:
            return False
        if choice == ONE_BY_ONE:
            waiting = [*item.members, *waiting]
            continue
        position += 1
        answers[choice] += len(memories)
        if choice in ("edit", "forget"):
            with progress.spinner("Checking the memories"):
                waiting = review_queue.still_due(project, waiting)
    return True


def _reload_memories(project: Project, item: Item) -> list[Memory]:
    """Return the item's memories as they are now, without any deleted since the review began."""
    current = {one.id: one for one in recall.memories(project)}
    return [current[one.id] for one in item.members or [item] if one.id in current]


def _ask_and_apply(project: Project, item: Item, memories: list[Memory]) -> str:
    """Ask until a choice has been carried out, and return that choice."""
    choices = list(OUTCOMES)
    if not item.id.startswith(shared.PREFIX) or pointers.is_index(item.memory.key):
        choices = ["keep", "mute", "skip"]
        output.say("", "Lore cannot edit or forget this one. To correct it, open its file.")
    if item.members:
        choices = [*(choice for choice in choices if choice != "edit"), ONE_BY_ONE]
    while True:
        output.say("")
        choice = prompts.choose([*choices, "view"])
        try:
            if _apply_choice(project, item, memories, choice):
                return choice
        except (OSError, LoreError) as error:
            output.notice(f"lore: {explain(error)}")


def _apply_choice(project: Project, item: Item, memories: list[Memory], choice: str) -> bool:
    """Carry out the choice, and return whether the review can move on from this item."""
    ids = [one.id for one in memories]
    if choice == "view":
        if item.members:
            output.page(render.memory_list(memories, brief=False))
        else:
            output.page(render.memory_details(memories[0]))
        return False
    if choice == "edit":
        return write_commands.edit_in_editor(project, item.id)
    if choice == "keep":
        marks.record_reviews(project.id, {one.id: one.digest for one in memories})
    elif choice == "mute":
        marks.mute(project.id, *ids)
    elif choice == "forget":
        if item.members and not prompts.ask_yes_or_no(f"Forget all {len(ids)}?"):
            return False
        write_commands.forget_memories(project, ids, as_one=bool(item.members))
    return True


def _print_summary(answers: Counter[str]) -> None:
    parts = [f"{answers[choice]} {word}" for choice, word in OUTCOMES.items() if answers[choice]]
    if parts:
        output.say("", ", ".join(parts) + ".")
