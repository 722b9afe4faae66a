"""lore cues."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import click

from lore_hooks import masking, recall
from lore_hooks.cli import options, output
from lore_hooks.cli.output import style
from lore_hooks.cues import coverage, importing, prompt, rows
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.state import cues as stored
from lore_hooks.util import encoding, text
from lore_hooks.util.errors import LoreError

NOTHING_LACKS = "No note lacks current cues."

batch_size = click.option(
    "--batch",
    "size",
    type=click.IntRange(min=1),
    default=prompt.BATCH_SIZE,
    show_default=True,
    metavar="N",
    help="Notes in one prompt. Lower it for a model with a small context.",
)


@click.group(invoke_without_command=True)
@click.option("--missing", is_flag=True, help="Only the notes without current cues.")
@options.project
@options.form
@click.pass_context
def cues(ctx: click.Context, missing: bool, path: str | None, form: str) -> None:
    """List or write the cues that say when a note matters.

    \b
    lore cues write -- claude -p    have a model write them
    lore cues                       see what it wrote
    """
    if ctx.invoked_subcommand:
        return
    everything = coverage.read(options.opened(path))
    if missing:
        found = [note for note in everything if note.status != coverage.CURRENT]
        nothing = NOTHING_LACKS
    else:
        found = [note for note in everything if note.cues]
        nothing = "No note has cues. Write them with: lore cues write -- claude -p"
    if not found:
        output.no_results(form, nothing)
    if form == "json":
        output.json([note.record() for note in found])
    else:
        output.page(_listing(found))


def _listing(found: Sequence[coverage.Note]) -> Iterator[str]:
    for note in found:
        heading = style(text.one_line(note.memory.id), bold=True)
        if not note.cues:
            yield f"{heading} (no cues)"
            continue
        heading += f" [{note.cues.scope}]"
        if note.status == coverage.OUTDATED:
            heading += style(" (outdated)", fg="yellow")
        yield heading
        if note.cues.paths:
            yield style("  paths: " + ", ".join(note.cues.paths))
        if note.cues.words:
            yield style("  words: " + ", ".join(note.cues.words))
        if note.cues.tasks:
            yield style("  tasks: " + "; ".join(note.cues.tasks))


def _opened(path: str | None) -> Project:
    """`--project` may also stand before the subcommand."""
    group = click.get_current_context().parent
    assert group
    return options.opened(path or group.params["path"])


@cues.command("prompt")
@batch_size
@options.project
def print_prompt(size: int, path: str | None) -> None:
    """Print the prompt for the next batch of notes.

    \b
    lore cues prompt > prompt.txt
    """
    project = _opened(path)
    lacking = coverage.lacking(project)
    if not lacking:
        output.note(NOTHING_LACKS)
        return
    output.verbatim(prompt.for_batch(prompt.outline(project), lacking[:size]).rstrip())
    if len(lacking) > size:
        output.note(f"lore: {size} of {len(lacking)} notes; import the answer, then ask again")


@cues.command("import")
@click.argument("file", type=click.File("rb"))
@options.project
def import_rows(file: BinaryIO, path: str | None) -> None:
    """Read cues from JSON lines. FILE may be - for standard input.

    \b
    lore cues import answer.jsonl
    """
    project = _opened(path)
    data = file.read(rows.MAX_BYTES + 1)
    if len(data) > rows.MAX_BYTES:
        raise LoreError(f"{file.name} is larger than {rows.MAX_BYTES >> 20} MB. Split it.")
    try:
        content = encoding.decode(data)
    except ValueError as error:
        raise LoreError(f"{file.name} is {error}. Give a file of JSON lines.") from None
    number = importing.store(project, content, recall.memories(project))
    if not number and not project.warnings:
        project.warn(f"{file.name} holds no JSON row with a name and cues")
    output.say(f"Imported cues for {text.count(number, 'note')}.")


@cues.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@batch_size
@options.project
def write(words: Sequence[str], size: int, path: str | None) -> None:
    """Have a model write cues for the notes that lack current ones.

    COMMAND gets each batch on standard input, with secrets masked, in an empty folder.

    \b
    lore cues write -- claude -p
    lore cues write -- codex exec -
    lore cues write --batch 3 -- ollama run MODEL
    """
    project = _opened(path)
    lacking = coverage.lacking(project)
    if not lacking:
        output.say(NOTHING_LACKS)
        return
    # Found out now, and not after a model has been paid for its answer.
    stored.check_writable(project.id)
    batches = [lacking[start : start + size] for start in range(0, len(lacking), size)]
    written = 0
    try:
        for number in _send(project, words, batches):
            written += number
    except KeyboardInterrupt:
        output.note("lore: interrupted")
        sys.exit(130)
    finally:
        output.say(f"Wrote cues for {written} of {text.count(len(lacking), 'note')}.")
        if 0 < written < len(lacking):
            output.say("Run the same command again for the rest.")


def _send(project: Project, words: Sequence[str], batches: list[list[Memory]]) -> Iterator[int]:
    """Store each batch's cues as they come, and yield for how many notes."""
    from lore_hooks.cues import command

    located = command.located(words)
    total = text.count(sum(len(batch) for batch in batches), "note")
    shown = masking.mask(shlex.join(words))
    in_batches = text.count(len(batches), "batch", "batches")
    output.note(f"Sending {total} to `{shown}` in {in_batches}, with secrets masked.")
    folder_list = prompt.outline(project)
    with command.prepared(project, located) as model:
        for position, batch in enumerate(batches, start=1):
            answer = model.ask(prompt.for_batch(folder_list, batch))
            number = importing.store(project, answer, batch)
            output.warn(project.warnings)
            project.warnings.clear()
            if not number:
                raise LoreError(f"`{shown}` gave no usable cues.{command.last_lines(answer)}")
            of_notes = text.count(len(batch), "note")
            output.note(f"Batch {position} of {len(batches)}: cues for {number} of {of_notes}")
            yield number
