"""Embed memories, and measure how close each one is to a query.

NumPy is optional, so it is imported only in the functions that use it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.semantic import vectors
from lore_hooks.semantic.model import Model
from lore_hooks.util import text

# How many characters are read of a query, and of a memory's headline and of its body.
MAX_LENGTH = 600
# Embedding this many memories takes about a second.
BATCH_SIZE = 10


class Embeddings:
    """The vectors of a project's memories, and the memories that have none yet."""

    def __init__(self, project: Project, folder: Path, memories: Sequence[Memory]) -> None:
        self._path = vectors.path_for(project)
        self._model = Model(folder)
        self._vectors = vectors.read(self._path, self._model.id)
        by_digest = {one.digest: one for one in memories if not one.is_whole_index}
        self._digests = by_digest.keys()
        # False once the vectors could not be saved.
        self.is_kept = True
        self.total = len(by_digest)
        waiting = [one for one in by_digest.values() if one.digest not in self._vectors]
        self.waiting = sorted(waiting, key=lambda one: -one.modified)

    def catch_up(self) -> Iterator[int]:
        """Embed and save the waiting memories, newest first, yielding the size of each batch."""
        while self.waiting and self.is_kept:
            added = {one.digest: self._vector(one) for one in self.waiting[:BATCH_SIZE]}
            self.waiting = self.waiting[BATCH_SIZE:]
            self._vectors |= added
            self.is_kept = vectors.add(self._path, self._model.id, added)
            yield len(added)

    def drop_old(self) -> None:
        """Erase the vectors of texts that no memory has any more.

        A refresh of the mirror does this too, but a hook can run out of time before that step.
        """
        if self._vectors.keys() - self._digests:
            vectors.keep_only(self._path, self._digests)

    def cosines(self, query: str) -> dict[str, float]:
        """Return the query's cosine with each memory that has a vector, by digest."""
        import numpy as np

        query_vector = self._model.embed(query[:MAX_LENGTH])
        intact = {
            key: data for key, data in self._vectors.items() if len(data) == query_vector.nbytes
        }
        matrix = np.frombuffer(b"".join(intact.values()), np.float32).reshape(-1, len(query_vector))
        return dict(zip(intact, (matrix @ query_vector).tolist(), strict=True))

    def _vector(self, memory: Memory) -> bytes:
        """Return the mean of the headline's vector and the body's.

        A dot product with it is then the mean of the two cosines.
        """
        memory = memory.masked()
        name = memory.name.replace("_", " ").replace("-", " ")
        headline = f"{name}. {memory.description or ''}"
        body = memory.content or headline
        first = self._model.embed(headline[:MAX_LENGTH])
        second = self._model.embed(body[:MAX_LENGTH])
        return ((first + second) / 2).tobytes()


def cosines(
    project: Project, folder: Path, memories: Sequence[Memory], query: str
) -> tuple[dict[str, float], bool]:
    """Return the query's cosine with each memory by digest, and whether more can be embedded.

    It first embeds one batch of memories, and warns of those that are left.
    """
    embedded = Embeddings(project, folder, memories)
    embedded.drop_old()
    next(embedded.catch_up(), None)
    if embedded.waiting:
        left = text.count(len(embedded.waiting), "memory", "memories")
        reason = (
            "they are not embedded yet, and lore is catching up"
            if embedded.is_kept
            else f"{vectors.path_for(project)} cannot be written"
        )
        project.warn(f"{left} of {embedded.total} could be searched only by words: {reason}")
    return embedded.cosines(query), bool(embedded.waiting) and embedded.is_kept


def cosines_across_projects(
    project: Project, folder: Path, memories: Sequence[Memory], query: str
) -> dict[str, float]:
    """Return the query's cosine with each memory that some project has embedded, by digest.

    No memory is embedded here, because its own project could not erase such a vector.
    """
    import numpy as np

    model = Model(folder)
    query_vector = model.embed(query[:MAX_LENGTH])
    digests = {one.digest for one in memories if not one.is_whole_index}
    found = {}
    for path in vectors.all_derived_files():
        if path.suffix != ".sqlite3":
            continue
        for digest, data in vectors.read(path, model.id).items():
            if digest in digests and len(data) == query_vector.nbytes:
                found[digest] = float(np.frombuffer(data, np.float32) @ query_vector)
    if len(found) < len(digests):
        left = text.count(len(digests) - len(found), "memory", "memories")
        project.warn(
            f"{left} of {len(digests)} could be searched only by words: "
            "a project's memories are embedded when it is searched on its own"
        )
    return found
