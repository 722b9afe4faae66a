"""The commands that change memories: `remember`, `edit` and `forget`."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import click

from lore_hooks import recall
from lore_hooks.cli import enforce_command, options, output, prompts
from lore_hooks.cli.options import complete_name
from lore_hooks.memories import memory, pointers
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.state import enforced
from lore_hooks.util import diffs, encoding, files, shells, system, text
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import deleting, editing, naming, purge, saving, undo

# An editor that exits this soon has probably only opened a window.
QUICK_SECONDS = 1.0


@click.command()
@click.argument("name", metavar="NAME|SENTENCE", shell_complete=complete_name)
@click.argument("body", required=False)
@click.option("-d", "--description", help="One line, for the index. A new NAME needs it.")
@click.option("-a", "--append", is_flag=True, help="Add BODY to the end of the memory.")
@click.option("--type", "kind", metavar="TYPE", help="user, feedback, project or reference.")
@click.option(
    "--path",
    "globs",
    metavar="GLOB",
    multiple=True,
    help="Bring it up for every change that matches. Repeatable; '' removes them.",
)
@options.project
def remember_command(
    name: str,
    body: str | None,
    description: str | None,
    append: bool,
    kind: str | None,
    globs: tuple[str, ...],
    path: str | None,
) -> None:
    """Save or update a memory in Claude Code's store.

    A SENTENCE becomes a new memory, which is named after it. Without BODY it reads standard input.
    What you leave out stays as it is. Put `--` before a BODY that starts with a dash.

    \b
    lore remember "Never push to main without asking" --type feedback
    lore remember staging-db -d "Staging moved to port 5544" "Since the 2.0 deploy."
    lore remember staging-db --append "Use the VPN."
    lore remember release-steps -d "How we release" --type reference < steps.md
    lore remember migrations -d "Never edit one" --path "db/migrations/**" "Add a new one."
    """
    project = options.load_project(path)
    if description is None and not append and _is_new_sentence(project, name):
        if body in (None, "-"):
            body = _read_body(may_ask=body == "-")
        print_result(saving.save_sentence(project, name, kind, body, path_globs=globs or None))
        return
    exists = saving.exists(project, name)
    if not exists and description is None:
        raise click.UsageError(
            f"No memory is named {name!r}, and a new one needs -d DESCRIPTION. "
            "Or give a whole sentence, in quotes."
        )
    changes_fields = description is not None or kind is not None or bool(globs)
    if body in (None, "-"):
        body = _read_body(may_ask=append or not (exists and changes_fields))
    if not (body or changes_fields or append) and naming.is_sentence(name):
        raise LoreError(
            f"there is nothing to save: a memory is already named {name!r}. "
            "Give it a body, or reword the sentence to save another."
        )
    result = saving.save(
        project, name, description, kind, body, path_globs=globs or None, append=append
    )
    print_result(result)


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
def edit_command(name: str, start: Path | None, path: str | None) -> None:
    """Correct a memory in your editor.

    It runs $VISUAL or $EDITOR, checks the text, and updates the memory's line in MEMORY.md. Text
    that cannot be saved is kept as a draft.

    \b
    lore edit staging-db
    EDITOR="code --wait" lore edit staging-db
    """
    edit_in_editor(options.load_project(path), name, start)


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=complete_name)
@click.option("--purge", "erases", is_flag=True, help="Also erase all that lore keeps of them.")
@options.project
def forget_command(names: tuple[str, ...], erases: bool, path: str | None) -> None:
    """Delete memories. `lore restore` brings one back, unless you purge it.

    If one of the names is wrong, nothing is deleted.

    \b
    lore forget staging-db old-release-steps
    lore forget leaked-key --purge
    """
    forget_memories(options.load_project(path), names, erases=erases)


def edit_in_editor(project: Project, name: str, start: Path | None = None) -> bool:
    """Let the user edit a memory, starting from the file `start` if given.

    Return whether the memory changed.
    """
    original = editing.begin(project, name)
    command = _editor_command()
    draft = _prepare_draft(project, original, start)
    if not undo.is_based_on(draft, original.data):
        _confirm_older_draft(original, draft)
    began = time.monotonic()
    try:
        result = _edit_until_saved(project, original, command, draft)
    except (OSError, LoreError, KeyboardInterrupt) as error:
        raise _not_saved_error(project, original, draft, error) from None
    draft.unlink(missing_ok=True)
    if result:
        print_result(result)
        return result.action != "unchanged"
    output.say(f"Unchanged {original.id} ({original.path})")
    if time.monotonic() - began < QUICK_SECONDS:
        output.notice("lore: if your editor opens a window, make it wait, as in `code --wait`")
    return False


def forget_memories(
    project: Project, names: Sequence[str], *, erases: bool = False, as_one: bool = False
) -> None:
    """Delete the memories, or with `erases` purge them, and name those that refer to them.

    With `as_one`, one report covers them all.
    """
    if erases:
        memories = [purge.find_purgeable(project, name) for name in names]
    else:
        memories = deleting.find_deletable(project, names, include_deleted=True)
    forgotten = {one.id: one for one in memories}
    referrers = _referring_ids(project, forgotten)
    if erases:
        for memory_id in forgotten:
            _purge(project, memory_id)
            _report_references(memory_id, referrers[memory_id])
        return
    results, outcome = deleting.delete(project, memories, by_user=True)
    if as_one and results:
        output.say(f"Deleted {text.count(len(results), 'memory', 'memories')}. To get them back:")
        output.verbatim(*(f"  {result.undo}" for result in results if result.undo))
    for position, result in enumerate(results):
        if not as_one:
            if position:
                output.say("")
            print_result(result)
        _report_references(result.id, referrers[result.id])
    outcome.check()


def print_result(result: saving.Result) -> None:
    """Print what a write did, and the command that undoes it."""
    action = result.action[:1].upper() + result.action[1:]
    output.say(f"{action} {result.id} ({result.path})")
    if result.shown:
        output.verbatim("", result.shown)
    if result.undo:
        output.verbatim("", f"To get the old text back: {result.undo}")


def _is_new_sentence(project: Project, argument: str) -> bool:
    """Return whether the argument is a sentence, and not the name of any memory."""
    return naming.is_sentence(argument) and not memory.matching(
        recall.memories(project, bodies=False), argument
    )


def _read_body(*, may_ask: bool) -> str:
    """Return standard input as text. A terminal is read only if `may_ask` is true."""
    if not sys.stdin:
        return ""
    if sys.stdin.isatty():
        if not may_ask:
            return ""
        output.notice("Type the body, then Ctrl-D.")
    try:
        return encoding.decode(sys.stdin.buffer.read(files.MAX_BYTES))
    except ValueError as error:
        raise LoreError(f"standard input is {error}") from None


def _prepare_draft(project: Project, original: editing.Original, start: Path | None) -> Path:
    """Return the draft to edit: `start` if it is an earlier draft, and otherwise a new one."""
    earlier = undo.list_drafts(project, original.id)
    for path in earlier:
        if start and path.samefile(start):
            return path
    for path in earlier:
        project.warn(f"an earlier edit was not saved. Use it with --from, or delete it: {path}")
    if start:
        return undo.create_draft(project, original.id, files.read(start), original.data)
    return undo.create_draft(project, original.id, original.plain, original.data)


def _confirm_older_draft(original: editing.Original, draft: Path) -> None:
    """Show what an outdated draft would undo, and raise LoreError unless the user goes on."""
    sides = [encoding.decode_lossy(data) for data in (original.data, files.read(draft))]
    output.notice(*diffs.unified(sides[0], sides[1], original.path.name))
    problem = f"{original.id} has changed since that draft, which would undo the lines with a minus"
    _choose_or_raise(LoreError(problem), ["edit the draft anyway"])


def _edit_until_saved(
    project: Project, original: editing.Original, command: str, draft: Path
) -> saving.Result | None:
    """Run the editor until its text is saved. Return None if the text was left unchanged."""
    choice = "edit again"
    while True:
        if choice == "edit again":
            _run_editor(command, draft)
        typed = files.read(draft, files.ANY_SIZE)
        if typed == original.plain:
            return None
        if _is_blank(typed):
            raise LoreError("the text is empty. `lore forget` deletes a memory")
        try:
            return editing.save(project, original, typed)
        except editing.BadText as error:
            choice = _choose_or_raise(error, ["edit again"])
        except editing.EditConflict as error:
            output.notice(*error.diff)
            choice = _choose_or_raise(error, ["edit again", "save yours over it"])
            original = error.current


def _choose_or_raise(error: LoreError, choices: list[str]) -> str:
    """Print the error and return the user's choice. Without a terminal, raise the error."""
    if not prompts.is_interactive():
        raise error
    output.notice(f"lore: {error}")
    choice = prompts.choose(choices)
    if choice == prompts.QUIT:
        raise LoreError("you quit")
    return choice


def _is_blank(data: bytes) -> bool:
    return not encoding.decode_lossy(data).strip()


def _not_saved_error(
    project: Project, original: editing.Original, draft: Path, error: BaseException
) -> LoreError:
    """Return an error that says how to resume the edit. Delete the draft if it has no new text."""
    reason = explain(error).rstrip(".") if isinstance(error, Exception) else "interrupted"
    message = f"the edit was not saved: {reason}."
    typed = files.read_if_present(draft, files.ANY_SIZE) or b""
    if typed == original.plain or _is_blank(typed):
        draft.unlink(missing_ok=True)
        return LoreError(message)
    again = ["lore", "edit", original.id, "--from", str(draft), *undo.project_option(project)]
    command = shlex.join(again)
    if not original.path.exists():
        command = f"{undo.restore_command(project, original.id)} && {command}"
    return LoreError(f"{message} Your text is kept. To go on: {command}")


def _editor_command() -> str:
    """Return the shell command of the user's editor, or else of an installed default."""
    for variable in ("VISUAL", "EDITOR"):
        value = os.environ.get(variable, "").strip()
        if value:
            return value
    if not prompts.is_interactive():
        raise LoreError("there is no terminal for an editor. Set EDITOR, or use `lore remember`.")
    for program in system.EDITORS:
        if shutil.which(program):
            return program
    raise LoreError("no editor was found. Set VISUAL or EDITOR.")


def _run_editor(editor: str, path: Path) -> None:
    """Run `editor`, a shell command as in git, with the path as its argument.

    `click.edit` is not used because it stops waiting at a Ctrl-C that was meant for the editor, and
    does not report the exit status. Its use of a shell also depends on the version: click 8.2 lets
    the shell expand `$` in the file's path, and 8.5 uses no shell, so `EDITOR="~/bin/edit"` fails.
    """
    # Ctrl-C is the editor's to handle. A handler, unlike SIG_IGN, is not inherited.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.run(shells.command_for_file(editor, str(path)), check=False).returncode
    except (OSError, ValueError) as error:
        raise LoreError(f"the editor `{editor}` could not be started: {error}") from None
    finally:
        signal.signal(signal.SIGINT, before)
    if status:
        raise LoreError(f"the editor `{editor}` failed with status {status}")


def _purge(project: Project, memory_id: str) -> None:
    if purge.is_known(project, memory_id):
        approved = enforced.read(project.id)
        output.say(f"Erased {purge.purge(project, memory_id)}.")
        if approved != enforced.read(project.id):
            output.say("Its rules are no longer enforced.")
            enforce_command.remove_unused_hook(project)
    else:
        output.say(f"Erased {memory_id}, as an earlier name of another memory.")


def _referring_ids(project: Project, forgotten: dict[str, Memory]) -> dict[str, list[str]]:
    """Map each forgotten memory's id to the ids of the remaining memories that refer to it."""
    # A memory that is purged may be deleted already.
    everything = forgotten | {one.id: one for one in recall.memories(project)}
    references = memory.referrers_by_id(list(everything.values()))
    found = {}
    for memory_id in forgotten:
        staying = [one for one in references.get(memory_id, []) if one.id not in forgotten]
        found[memory_id] = [one.id for one in staying if not pointers.is_index(one.key)]
    return found


def _report_references(memory_id: str, others: list[str]) -> None:
    if others:
        output.notice(
            text.one_line(f"lore: {memory_id} is still referenced by {', '.join(others)}")
        )
