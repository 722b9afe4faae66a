"""Compare a query with the notes of all projects, by the vectors that each already has."""

from collections.abc import Sequence
from pathlib import Path

from lore_hooks.memories.memory import INDEX, Memory
from lore_hooks.project import Project
from lore_hooks.semantic import location, vectors
from lore_hooks.semantic.model import Model
from lore_hooks.semantic.similarity import MAX_LENGTH
from lore_hooks.util import text


def cosines(
    project: Project, folder: Path, memories: Sequence[Memory], query: str
) -> dict[str, float]:
    """By digest. It embeds no note, so it leaves no vector that a project could not erase."""
    import numpy as np

    model = Model(folder)
    asked = model.embed(query[:MAX_LENGTH])
    digests = {one.digest for one in memories if one.memory_type != INDEX}
    found = {}
    for path in location.all_derived():
        if path.suffix != ".sqlite3":
            continue
        for digest, data in vectors.read(path, model.id).items():
            if digest in digests and len(data) == asked.nbytes:
                found[digest] = float(np.frombuffer(data, np.float32) @ asked)
    if len(found) < len(digests):
        left = text.count(len(digests) - len(found), "note")
        project.warn(
            f"{left} of {len(digests)} could be searched only by words: "
            "a project's notes are embedded when it is searched on its own"
        )
    return found
