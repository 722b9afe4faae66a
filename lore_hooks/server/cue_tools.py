"""The MCP tool that records a memory's cues. It writes only lore's own state."""

from typing import Annotated, Any

from pydantic import Field

from lore_hooks.cues import coverage, importing, rows
from lore_hooks.cues.prompt import FIELD_GUIDANCE
from lore_hooks.memories.memory import masked_id
from lore_hooks.server import paging
from lore_hooks.server.roots import Roots, project_for
from lore_hooks.state import cues
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError


def lore_set_cues(
    roots: Roots,
    name: Annotated[str, Field(description="The memory's id, file stem or name.")],
    scope: Annotated[str | None, Field(description=FIELD_GUIDANCE["scope"])] = None,
    paths: Annotated[list[str] | None, Field(description=FIELD_GUIDANCE["paths"])] = None,
    words: Annotated[list[str] | None, Field(description=FIELD_GUIDANCE["words"])] = None,
    tasks: Annotated[list[str] | None, Field(description=FIELD_GUIDANCE["tasks"])] = None,
    rules: Annotated[
        list[dict[str, Any]] | None, Field(description=FIELD_GUIDANCE["rules"])
    ] = None,
) -> str:
    """Use after you save or change a memory. Records its cues, which describe the future change
    that should bring it up, in place of any earlier ones. The memory itself is not touched. An
    empty list is better than a guess."""
    project = project_for(None, roots)
    found = coverage.find_saved(project, name)
    dropped: list[str] = []
    values = {"scope": scope, "paths": paths, "words": words, "tasks": tasks, "rules": rules}
    try:
        given = importing.parse(project, values, found.digest, dropped.append)
    except ValueError as error:
        raise LoreError(f"the call was refused, because {error}") from None
    dropped = list(dict.fromkeys(dropped))
    # Earlier cues are better than none, so a call of which nothing is left does not replace them.
    is_empty = not (given.paths or given.words or given.tasks or given.rules)
    if dropped and given.scope == "specific" and is_empty:
        raise LoreError("; ".join(["there is nothing to save", *dropped]))
    cues.put(project.id, {found.id: given})
    counted = [*rows.MAX_COUNT, "rules"] if rules else rows.MAX_COUNT
    result: paging.Json = {"action": "saved", "id": masked_id(found.id)}
    result["kept"] = {field: len(getattr(given, field)) for field in counted}
    return text.to_json(_with_dropped(result, dropped, paging.max_bytes(project)))


def _with_dropped(result: paging.Json, dropped: list[str], room: int) -> paging.Json:
    """Return the result with as many of the reasons as fit in `room` bytes, and count the rest."""
    for number in range(min(len(dropped), importing.MAX_WARNINGS), 0, -1):
        fuller = result | {"warnings": dropped[:number]}
        if number < len(dropped):
            fuller["warnings_omitted"] = len(dropped) - number
        if number == 1 or paging.json_size(fuller) <= room:
            return fuller
    return result
