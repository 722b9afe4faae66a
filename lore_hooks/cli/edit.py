"""lore edit."""

import shlex
import time
from pathlib import Path

import click

from lore_hooks.cli import asking, editor, options, output, write_report
from lore_hooks.cli.names import complete_name
from lore_hooks.project import Project
from lore_hooks.util import diffs, encoding, files
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import drafts, editing, saving, undo

# An editor that is back this soon has probably only opened a window.
QUICK_SECONDS = 1.0


@click.command()
@click.argument("name", shell_complete=complete_name)
@click.option(
    "--from",
    "start",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Start from this text, such as a draft that was not saved.",
)
@options.project
def edit(name: str, start: Path | None, path: str | None) -> None:
    """Correct a memory in your editor.

    It runs $VISUAL or $EDITOR, checks the text, and updates the note's line in MEMORY.md. Text
    that cannot be saved is kept as a draft.

    \b
    lore edit staging-db
    EDITOR="code --wait" lore edit staging-db
    """
    in_editor(options.opened(path), name, start)


def in_editor(project: Project, name: str, start: Path | None = None) -> bool:
    """Whether the note has changed."""
    original = editing.begin(project, name)
    command = editor.command()
    draft = _draft(project, original, start)
    if not drafts.is_based_on(draft, original.data):
        _confirm_older_draft(original, draft)
    began = time.monotonic()
    try:
        result = _edit_until_saved(project, original, command, draft)
    except (OSError, LoreError, KeyboardInterrupt) as error:
        raise _not_saved(project, original, draft, error) from None
    draft.unlink(missing_ok=True)
    if result:
        write_report.show(result)
        return result.action != "unchanged"
    output.say(f"Unchanged {original.id} ({original.path})")
    if time.monotonic() - began < QUICK_SECONDS:
        output.note("lore: if your editor opens a window, make it wait, as in `code --wait`")
    return False


def _draft(project: Project, original: editing.Original, start: Path | None) -> Path:
    earlier = drafts.of(project, original.id)
    for path in earlier:
        if start and path.samefile(start):
            return path
    for path in earlier:
        project.warn(f"an earlier edit was not saved. Use it with --from, or delete it: {path}")
    if start:
        return drafts.create(project, original.id, files.read(start), original.data)
    return drafts.create(project, original.id, original.plain, original.data)


def _confirm_older_draft(original: editing.Original, draft: Path) -> None:
    sides = [encoding.readable(data) for data in (original.data, files.read(draft))]
    output.note(*diffs.unified(sides[0], sides[1], original.path.name))
    problem = f"{original.id} has changed since that draft, which would undo the lines with a minus"
    _ask(LoreError(problem), ["edit the draft anyway"])


def _edit_until_saved(
    project: Project, original: editing.Original, command: str, draft: Path
) -> saving.Result | None:
    """None if the text is the note's own."""
    choice = "edit again"
    while True:
        if choice == "edit again":
            editor.run(command, draft)
        typed = files.read(draft, files.ANY_SIZE)
        if typed == original.plain:
            return None
        if _is_blank(typed):
            raise LoreError("the text is empty. `lore forget` deletes a memory")
        try:
            return editing.save(project, original, typed)
        except editing.BadText as error:
            choice = _ask(error, ["edit again"])
        except editing.ChangedMeanwhile as error:
            output.note(*error.diff)
            choice = _ask(error, ["edit again", "save yours over it"])
            original = error.current


def _ask(error: LoreError, choices: list[str]) -> str:
    if not asking.is_possible():
        raise error
    output.note(f"lore: {error}")
    choice = asking.choose(choices)
    if choice == asking.QUIT:
        raise LoreError("you quit")
    return choice


def _is_blank(data: bytes) -> bool:
    return not encoding.readable(data).strip()


def _not_saved(
    project: Project, original: editing.Original, draft: Path, error: BaseException
) -> LoreError:
    """Says where the text is. A draft into which nothing was typed is deleted."""
    reason = "interrupted"
    if isinstance(error, Exception):
        reason = explain(error).rstrip(".")
    message = f"the edit was not saved: {reason}."
    typed = files.read_if_present(draft, files.ANY_SIZE) or b""
    if typed == original.plain or _is_blank(typed):
        draft.unlink(missing_ok=True)
        return LoreError(message)
    again = ["lore", "edit", original.id, "--from", str(draft), *undo.project_option(project)]
    command = shlex.join(again)
    if not original.path.exists():
        command = f"{undo.command(project, original.id)} && {command}"
    return LoreError(f"{message} Your text is kept. To go on: {command}")
