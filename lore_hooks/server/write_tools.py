"""The MCP tool that writes, which the server offers only with `--allow-write`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from lore_hooks import masking
from lore_hooks.cues import coverage, importing, rows
from lore_hooks.memories import memory
from lore_hooks.project import Project
from lore_hooks.server import paging
from lore_hooks.server.roots import Roots, project_for
from lore_hooks.state.cues import Cues
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError, explain
from lore_hooks.writer import deleting, saving

# This default distinguishes a body that was left out from one that was given as null.
_NOT_GIVEN = "\0not given"


def memory_write(
    roots: Roots,
    name: Annotated[str, Field(description="A short name such as token-refresh, or an id.")],
    body: Annotated[
        str | None,
        Field(default_factory=lambda: _NOT_GIVEN, description="The fact, and why. Markdown."),
    ],
    description: Annotated[str | None, Field(description="One line, for the index.")] = None,
    type: Annotated[str | None, Field(description="user, feedback, project or reference.")] = None,
    paths: Annotated[
        list[str] | None,
        Field(description="Up to 4 narrow globs, from the root: files whose change it bears on."),
    ] = None,
    words: Annotated[
        list[str] | None,
        Field(description="Up to 8 rare strings that such a change would hold, the mistake's too."),
    ] = None,
) -> str:
    """Use when the user corrects you, decides something, or tells you a fact that the code does
    not show and that later sessions should know. Saves or updates a memory that other agents read
    too; what you leave out stays as it is. To delete a memory, give only its name and an empty
    body."""
    project = project_for(None, roots)
    gives_cues = paths is not None or words is not None
    deletes = not (body or description or type or gives_cues)
    if body == _NOT_GIVEN:
        body = None
    has_text = any(value and value.strip() for value in (body, description, type))
    given = rows.parse_cues({"paths": paths or [], "words": words}, "", project.warn)
    if deletes:
        result = deleting.delete_one(project, name, by_user=False)
    elif gives_cues and not has_text:
        result = _save_cues(project, name, given)
    else:
        result = saving.save(project, name, description, type, body)
        if given.paths or given.words:
            result = _add_cues(project, result, given)
    return _format_result(project, result)


def _format_result(project: Project, result: saving.Result) -> str:
    """Return the result as JSON, with as much of the new content or the diff as fits."""
    record: paging.Json = {"action": result.action, "id": result.id, "file_path": str(result.path)}
    if result.undo:
        record["undo"] = result.undo
    if project.masked:
        record = {key: masking.mask(str(value)) for key, value in record.items()}
        record["id"] = memory.masked_id(result.id)
    record = paging.with_warnings(project, record)
    if not result.shown:
        return text.to_json(record)
    key = "content" if result.action == "created" else "diff"
    shown = masking.mask(result.shown) if project.masked else result.shown
    if paging.json_size(record | {key: shown}) > paging.max_bytes(project):
        record[f"{key}_cut"] = True
        shown = paging.longest_prefix(
            shown, lambda part: paging.json_size(record | {key: part}) <= paging.max_bytes(project)
        )
    return text.to_json(record | {key: shown})


def _save_cues(project: Project, name: str, given: Cues) -> saving.Result:
    """Save the paths and words as the cues of the memory with this name."""
    if not (given.paths or given.words):
        raise LoreError("; ".join(["there is nothing to save", *project.warnings]))
    found = coverage.find_saved(project, name)
    importing.amend(project, found, given)
    return saving.Result("updated", found.id, Path(found.file_path))


def _add_cues(project: Project, saved: saving.Result, given: Cues) -> saving.Result:
    """Save the cues of a memory that was just saved, and return the combined result.

    A failure is only a warning, because the result must still say that the memory was saved.
    """
    try:
        with_cues = _save_cues(project, saved.id, given)
    except (OSError, LoreError) as error:
        project.warn(f"the cues could not be saved: {explain(error)}")
        return saved
    return with_cues if saved.action == "unchanged" else saved
