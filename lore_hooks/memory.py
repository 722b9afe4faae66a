"""A memory, and how one is found by name."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.errors import LoreError

INDEX = "index"
HISTORY = "history"


class Memory(NamedTuple):
    id: str
    project_path: str
    source_tool: str
    name: str
    description: str | None
    memory_type: str | None
    content: str
    file_path: str
    modified: float
    branch: str | None
    digest: str

    @property
    def key(self) -> str:
        """The path in the store, without `.md`."""
        return self.id.partition(":")[2]

    @property
    def stem(self) -> str:
        return self.key.rpartition("/")[2]

    def record(self) -> dict[str, object]:
        """The public JSON form."""
        return {
            "id": self.id,
            "project_path": self.project_path,
            "source_tool": self.source_tool,
            "name": self.name,
            "description": self.description,
            "memory_type": self.memory_type,
            "content": self.content,
            "file_path": self.file_path,
            "updated_at": rfc3339(self.modified),
            "branch": self.branch,
        }


def rfc3339(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().casefold()).removesuffix(".md")


def matching(memories: Sequence[Memory], name: str) -> list[Memory]:
    """The memories that an id, a path, a stem or a name stands for; exact spellings win."""
    loose = _loose(name)
    return (
        [memory for memory in memories if memory.id == name]
        or [memory for memory in memories if name in (memory.key, memory.stem, memory.name)]
        or [
            memory
            for memory in memories
            if loose in map(_loose, (memory.id, memory.key, memory.stem, memory.name))
        ]
    )


def named(memories: Sequence[Memory], name: str) -> Memory:
    """The one memory with this name. The error lists the candidates, or the nearest names."""
    found = matching(memories, name)
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(memory.id for memory in found[:10]) + (", …" if len(found) > 10 else "")
        raise LoreError(f"{name!r} matches {len(found)} memories. Use one of these ids: {ids}")
    import difflib

    loose = _loose(name)
    ids_by_name = {_loose(word): m.id for m in memories for word in (m.stem, m.name)}
    near = difflib.get_close_matches(loose, ids_by_name, n=5, cutoff=0.5)
    near += [word for word in ids_by_name if loose and loose in word]
    nearest = list(dict.fromkeys(ids_by_name[word] for word in near))[:3]
    advice = f"Nearest: {', '.join(nearest)}" if nearest else "List the memories to see the names."
    raise LoreError(f"no memory is named {name!r}. {advice}")


def links(memory: Memory, memories: Sequence[Memory]) -> list[Memory]:
    """The memories that this one's `[[links]]` resolve to, in its own store first."""
    prefix = memory.id.partition(":")[0] + ":"
    siblings = [other for other in memories if other.id.startswith(prefix)]
    resolved = {}
    for name in dict.fromkeys(re.findall(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]", memory.content)):
        found = matching(siblings, name) or matching(memories, name)
        found = [other for other in found if other.key == name] or found
        if len(found) == 1:
            resolved[found[0].id] = found[0]
    return list(resolved.values())
