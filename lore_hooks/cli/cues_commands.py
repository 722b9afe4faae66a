"""`lore cues`, which lists, imports and writes the cues that say when a memory matters."""

import sys
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import click

from lore_hooks import model_command, recall
from lore_hooks.cli import options, output, prompts
from lore_hooks.cli.output import style
from lore_hooks.cues import coverage, importing, prompt, rows
from lore_hooks.installers import settings_edits
from lore_hooks.memories.memory import Memory
from lore_hooks.model_command import Command
from lore_hooks.project import Project
from lore_hooks.state import cues as stored
from lore_hooks.state import settings
from lore_hooks.util import encoding, text
from lore_hooks.util.errors import LoreError

_ALL_CUES_CURRENT = "No memory lacks current cues."

_batch_option = click.option(
    "--batch",
    "size",
    type=click.IntRange(min=1),
    default=prompt.BATCH_SIZE,
    show_default=True,
    metavar="N",
    help="Memories in one prompt. Lower it for a model with a small context.",
)


@click.group(invoke_without_command=True)
@click.option("--missing", is_flag=True, help="Only the memories without current cues.")
@options.project
@options.form
@click.pass_context
def cues_command(ctx: click.Context, missing: bool, path: str | None, form: str) -> None:
    """List or write the cues that say when a memory matters.

    \b
    lore cues write -- claude -p    have a model write them
    lore cues                       see what it wrote
    """
    if ctx.invoked_subcommand:
        return
    project = options.load_project(path)
    everything = coverage.load(project)
    if missing:
        found = [entry for entry in everything if entry.status != coverage.CURRENT]
        nothing = _ALL_CUES_CURRENT
    else:
        found = [entry for entry in everything if entry.cues]
        nothing = f"No memory has cues. Write them with: {coverage.command_to_write(project)}"
    if not found:
        output.no_results(form, nothing)
    if form == "json":
        output.json([entry.record() for entry in found])
    else:
        output.page(_cue_lines(found))


def _cue_lines(found: Sequence[coverage.MemoryCues]) -> Iterator[str]:
    for entry in found:
        heading = style(text.one_line(entry.memory.id), bold=True)
        if not entry.cues:
            yield f"{heading} (no cues)"
            continue
        heading += f" [{entry.cues.scope}]"
        if entry.status == coverage.OUTDATED:
            heading += style(" (outdated)", fg="yellow")
        yield heading
        if entry.cues.paths:
            yield style("  paths: " + ", ".join(entry.cues.paths))
        if entry.cues.words:
            yield style("  words: " + ", ".join(entry.cues.words))
        if entry.cues.tasks:
            yield style("  tasks: " + "; ".join(entry.cues.tasks))
        for rule in entry.cues.rules:
            yield style(f"  rule: {text.to_json(rule)}")


def _load_cues_project(path: str | None) -> Project:
    """Open the project that `--project` names, either before or after the subcommand."""
    group = click.get_current_context().parent
    assert group
    return options.load_project(path or group.params["path"])


@cues_command.command("prompt")
@_batch_option
@options.project
def print_prompt(size: int, path: str | None) -> None:
    """Print the prompt for the next batch of memories.

    \b
    lore cues prompt > prompt.txt
    """
    project = _load_cues_project(path)
    lacking = coverage.without_current_cues(project)
    if not lacking:
        output.notice(_ALL_CUES_CURRENT)
        return
    output.verbatim(prompt.for_batch(prompt.repository_outline(project), lacking[:size]).rstrip())
    if len(lacking) > size:
        output.notice(f"lore: {size} of {len(lacking)} memories; import the answer, then ask again")


@cues_command.command("import")
@click.argument("file", type=click.File("rb"))
@options.project
def import_rows(file: BinaryIO, path: str | None) -> None:
    """Read cues from JSON lines. FILE may be - for standard input.

    \b
    lore cues import answer.jsonl
    """
    project = _load_cues_project(path)
    data = file.read(rows.MAX_BYTES + 1)
    if len(data) > rows.MAX_BYTES:
        raise LoreError(f"{file.name} is larger than {rows.MAX_BYTES >> 20} MB. Split it.")
    try:
        content = encoding.decode(data)
    except ValueError as error:
        raise LoreError(f"{file.name} is {error}. Give a file of JSON lines.") from None
    number = importing.import_cues(project, content, recall.memories(project))
    if not number and not project.warnings:
        project.warn(f"{file.name} holds no JSON row with a name and cues")
    output.say(f"Imported cues for {text.count(number, 'memory', 'memories')}.")


@cues_command.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@_batch_option
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Send at most this many memories."
)
@options.project
def write(words: Sequence[str], size: int, limit: int | None, path: str | None) -> None:
    """Have a model write cues for the memories that lack current ones.

    COMMAND gets each batch on standard input, with secrets masked, in an empty folder. The default
    is the setting model.command. Your corrections are sent first.

    \b
    lore cues write -- claude -p
    lore cues write --limit 24
    lore cues write -- codex exec -
    lore cues write --batch 3 -- ollama run MODEL
    """
    project = _load_cues_project(path)
    lacking = coverage.without_current_cues(project)
    if not lacking:
        output.say(_ALL_CUES_CURRENT)
        return
    _write_cues(project, model_command.choose(project, words), lacking, size, limit)


def offer_to_write(project: Project) -> bool:
    """Ask whether a model should write the missing cues, and if so save its command and run it.

    Return whether it asked. It does not if no memory lacks cues, or if no command is set and no
    known agent is installed.
    """
    configured = project.settings.model_command.strip()
    line = configured or model_command.find_known()
    lacking = coverage.without_current_cues(project) if line else []
    if not line or not lacking:
        return False
    command = model_command.from_setting(line)
    output.say(
        "",
        "Reminders improve once a model has written down when each memory applies. For these "
        f"cues, lore would send {text.count(len(lacking), 'memory', 'memories')} and the list of "
        f"folders, with secrets masked, to `{command.shown}` and so to its model's provider.",
    )
    if not configured:
        output.say(f"It would also keep that command as the setting {model_command.SETTING}.")
    if not prompts.ask_yes_or_no("Write the cues now?"):
        output.say(f"To write them later: {coverage.command_to_write(project, line)}")
        return True
    if not configured:
        settings_edits.write_setting(settings.user_file(), model_command.SETTING, line)
    _write_cues(project, command, lacking, prompt.BATCH_SIZE, None)
    return True


def _write_cues(
    project: Project, command: Command, lacking: list[Memory], size: int, limit: int | None
) -> None:
    """Have the model write cues for the first `limit` memories, and say how many got some."""
    # Check this first, so that nobody pays a model for an answer that cannot be stored.
    stored.check_writable(project.id)
    chosen = lacking[:limit]
    batches = [chosen[start : start + size] for start in range(0, len(chosen), size)]
    written = 0
    try:
        for number in _write_batches(project, command, batches):
            written += number
    except KeyboardInterrupt:
        output.notice("lore: interrupted")
        sys.exit(130)
    finally:
        output.say(f"Wrote cues for {written} of {text.count(len(chosen), 'memory', 'memories')}.")
        if 0 < written < len(lacking):
            output.say(f"Run the same command again for the other {len(lacking) - written}.")


def _write_batches(
    project: Project, command: Command, batches: list[list[Memory]]
) -> Iterator[int]:
    """Send each batch to the model, store its cues, and yield how many memories got some."""
    total = text.count(sum(len(batch) for batch in batches), "memory", "memories")
    in_batches = text.count(len(batches), "batch", "batches")
    output.notice(f"Sending {total} to `{command.shown}` in {in_batches}, with secrets masked.")
    outline = prompt.repository_outline(project)
    with model_command.in_empty_repository(project, command) as model:
        for position, batch in enumerate(batches, start=1):
            answer = model.ask(prompt.for_batch(outline, batch))
            number = importing.import_cues(project, answer, batch)
            output.warn(project.warnings)
            project.warnings.clear()
            if not number:
                said = model_command.quote_output(answer)
                raise LoreError(f"`{command.shown}` gave no usable cues.{said}")
            in_batch = text.count(len(batch), "memory", "memories")
            output.notice(f"Batch {position} of {len(batches)}: cues for {number} of {in_batch}")
            yield number
