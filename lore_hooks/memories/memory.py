"""A memory, and how one is found by name."""

import difflib
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.masking import mask, replace_masks
from lore_hooks.util import markup, text
from lore_hooks.util.errors import LoreError

INDEX = "index"
HISTORY = "history"
# The source of the memories that come through a link.
LINKED = "linked"
# Comparing two names takes time that grows with the square of their length.
MAX_COMPARED_LENGTH = 100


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
    # What is shown in place of `file_path`, if that holds a secret.
    masked_path: str | None = None

    @property
    def key(self) -> str:
        """The path in the store, without `.md`."""
        return self.id.partition(":")[2]

    @property
    def stem(self) -> str:
        return self.key.rpartition("/")[2]

    @property
    def linked_from(self) -> str | None:
        """The label of the link that it comes through."""
        if self.source_tool != LINKED:
            return None
        return self.id.partition(":")[0].partition("@")[2].partition("+")[0]

    def masked(self) -> "Memory":
        """With its secrets hidden. It can still be asked for by its id."""

        def mask_if_set(value: str | None) -> str | None:
            if not value:
                return value
            return mask(value)

        return self._replace(
            id=masked_id(self.id),
            name=mask(self.name),
            description=mask_if_set(self.description),
            memory_type=mask_if_set(self.memory_type),
            content=mask(self.content),
            branch=mask_if_set(self.branch),
            masked_path=mask(self.file_path),
        )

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
            "file_path": self.masked_path or self.file_path,
            "updated_at": rfc3339(self.modified),
            "branch": self.branch,
        }


def masked_id(memory_id: str) -> str:
    """Two ids may differ only in their secrets, so a masked one ends in a digest."""
    source, _, key = memory_id.partition(":")
    masked = mask(key)
    if masked == key:
        return memory_id
    # Without brackets and spaces, so that it can be typed, and listed at start-up.
    plain = replace_masks(masked, "masked")
    return f"{source}:{plain}-{text.digest(memory_id)[:6]}"


def rfc3339(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _loose(name: str) -> str:
    # An agent asks for a name as it was shown.
    name = markup.unescape(name)
    return re.sub(r"[\s_-]+", "-", name.strip().casefold()).removesuffix(".md")


def _loose_names(memory: Memory) -> set[str]:
    return {_loose(name) for name in (memory.id, memory.key, memory.stem, memory.name)}


def matching(memories: Sequence[Memory], name: str) -> list[Memory]:
    """The memories that an id, a path, a stem or a name stands for; exact spellings win."""
    found = [memory for memory in memories if memory.id == name]
    if not found:
        found = [memory for memory in memories if name in (memory.key, memory.stem, memory.name)]
    if not found:
        loose = _loose(name)
        found = [memory for memory in memories if loose in _loose_names(memory)]
    return found


def named(memories: Sequence[Memory], name: str, *, or_prefix: bool = False) -> Memory:
    """The one memory with this name. The error lists the candidates, or the nearest names.

    `or_prefix` also accepts the beginning of a name. It is for reading only.
    """
    found = matching(memories, name)
    if not found and "masked" in name:
        found = [memory for memory in memories if masked_id(memory.id).endswith(name)]
    if not found and or_prefix:
        found = _beginning_with(memories, name)
    # The project's own memory goes before a linked one of the same name.
    found = [memory for memory in found if not memory.linked_from] or found
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(memory.id for memory in found[:10])
        if len(found) > 10:
            ids += ", …"
        raise LoreError(f"{name!r} matches {len(found)} memories. Use one of these ids: {ids}")
    advice = "List the memories to see the names."
    nearest = _nearest_ids(memories, name)
    if nearest:
        advice = f"Nearest: {', '.join(nearest)}"
    raise LoreError(f"no memory is named {name!r}. {advice}")


def _beginning_with(memories: Sequence[Memory], name: str) -> list[Memory]:
    loose = _loose(name)
    if not loose:
        return []
    found = []
    for memory in memories:
        names = [memory.key, memory.stem, memory.name]
        # Or else "c" would be the beginning of every id of Claude Code's.
        if ":" in loose:
            names.append(memory.id)
        if any(_loose(one).startswith(loose) for one in names):
            found.append(memory)
    return found


def _nearest_ids(memories: Sequence[Memory], name: str) -> list[str]:
    loose = _loose(name)[:MAX_COMPARED_LENGTH]
    ids_by_name = {}
    for memory in memories:
        for word in (memory.stem, memory.name):
            ids_by_name[_loose(word)[:MAX_COMPARED_LENGTH]] = memory.id
    near = difflib.get_close_matches(loose, ids_by_name, n=5, cutoff=0.5)
    near += [word for word in ids_by_name if loose and loose in word]
    return list(dict.fromkeys(ids_by_name[word] for word in near))[:3]


def references(memory: Memory, memories: Sequence[Memory]) -> list[Memory]:
    """The memories that this one's `[[links]]` resolve to, in its own store first."""
    return _resolve_references(memory, _by_loose_name(memories))


def referrers_by_id(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """By a memory's id, the memories whose `[[links]]` resolve to it."""
    candidates = _by_loose_name(memories)
    found: dict[str, list[Memory]] = {}
    for memory in memories:
        for linked in _resolve_references(memory, candidates):
            found.setdefault(linked.id, []).append(memory)
    return found


def _by_loose_name(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """So that a name is compared only with the memories that could answer to it."""
    candidates: dict[str, list[Memory]] = {}
    for other in memories:
        for loose in _loose_names(other):
            candidates.setdefault(loose, []).append(other)
    return candidates


def _resolve_references(memory: Memory, candidates: dict[str, list[Memory]]) -> list[Memory]:
    prefix = memory.id.partition(":")[0] + ":"
    resolved = {}
    for name in _referenced_names(memory.content):
        alike = candidates.get(_loose(name), [])
        siblings = [other for other in alike if other.id.startswith(prefix)]
        found = matching(siblings, name) or matching(alike, name)
        same_path = [other for other in found if other.key == name]
        if same_path:
            found = same_path
        if len(found) == 1:
            resolved[found[0].id] = found[0]
    return list(resolved.values())


def _referenced_names(content: str) -> list[str]:
    """The names in `[[name]]`, `[[name|title]]` and `[[name#part]]`."""
    insides = re.findall(r"\[\[([^\[\]\n]+)\]\]", content)
    names = [re.split("[|#]", inside)[0] for inside in insides]
    return [name for name in dict.fromkeys(names) if name]
