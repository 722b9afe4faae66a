"""The one tool that writes. It is loaded only for `--allow-write`."""

from typing import Annotated

from pydantic import Field

from lore_hooks.memories import memory
from lore_hooks.server import paging
from lore_hooks.server.roots import Roots, project_for
from lore_hooks.util import masking, text
from lore_hooks.writer import write

# Tells a body that was left out from one that was given as null.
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
) -> str:
    """Use when the user corrects you, decides something, or tells you a fact that the code does
    not show and that later sessions should know. Saves or updates a note that other agents read
    too; what you leave out stays as it is. To delete a note, give only its name and an empty body.
    """
    project = project_for(None, roots)
    if not (body or description or type):
        result = write.forget(project, name)
    else:
        if body == _NOT_GIVEN:
            body = None
        result = write.save(project, name, description, type, body)
    record: paging.Json = {"action": result.action, "id": result.id, "file_path": str(result.path)}
    if result.undo:
        record["undo"] = result.undo
    if project.masked:
        record = {key: masking.mask(str(value)) for key, value in record.items()}
        record["id"] = memory.masked_id(result.id)
    record = paging.with_warnings(project, record)
    if not result.shown:
        return text.to_json(record)
    key = "diff"
    if result.action == "created":
        key = "content"
    shown = result.shown
    if project.masked:
        shown = masking.mask(shown)
    if paging.size(record | {key: shown}) > paging.budget(project):
        record[f"{key}_cut"] = True
        shown = paging.longest_prefix(
            shown, lambda part: paging.size(record | {key: part}) <= paging.budget(project)
        )
    return text.to_json(record | {key: shown})
