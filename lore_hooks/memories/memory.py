"""The `Memory` type, and how to find a memory by its name or through `[[references]]`."""

import difflib
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.masking import mask, replace_masks
from lore_hooks.util import markup, text
from lore_hooks.util.errors import LoreError

# The types that lore itself gives: to an index with facts of its own, and to a task summary.
INDEX = "index"
HISTORY = "history"
# The type that agents give to the user's corrections.
CORRECTION = "feedback"
# The source of the memories that come through `lore link`.
LINKED = "linked"
# Comparing two names takes time that grows with the square of their length.
MAX_COMPARED_LENGTH = 100


class Memory(NamedTuple):
    """One memory, as the mirror holds it. Its id is its store's prefix followed by its key."""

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
    is_superseded: bool = False
    # Whether it is one section of an index. The whole index is a memory too.
    is_section: bool = False

    @property
    def is_whole_index(self) -> bool:
        """Return whether it is an index with facts, which its sections repeat."""
        return self.memory_type == INDEX and not self.is_section

    @property
    def likely_type(self) -> str:
        """Return the type in lower case. Without one, a name such as `feedback_tabs` gives it."""
        return (self.memory_type or re.split("[_-]", self.stem)[0]).lower()

    @property
    def key(self) -> str:
        """Return the path in the store, without `.md`."""
        return self.id.partition(":")[2]

    @property
    def stem(self) -> str:
        """Return the file's name, without its folder or `.md`."""
        return self.key.rpartition("/")[2]

    @property
    def linked_from(self) -> str | None:
        """Return the label of the `lore link` that supplies it, or None for the project's own."""
        if self.source_tool != LINKED:
            return None
        return self.id.partition(":")[0].partition("@")[2].partition("+")[0]

    def masked(self) -> "Memory":
        """Return a copy with its secrets masked. `named` accepts the masked id too."""

        def mask_if_set(value: str | None) -> str | None:
            return mask(value) if value else value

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
        """Return the public JSON form."""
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


def named(memories: Sequence[Memory], name: str, *, or_prefix: bool = False) -> Memory:
    """Return the one memory with this name, or raise LoreError with the likely candidates.

    With `or_prefix`, the start of a name is enough. Only commands that read may use that.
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
    nearest = ", ".join(_nearest_ids(memories, name))
    advice = f"Nearest: {nearest}" if nearest else "List the memories to see the names."
    raise LoreError(f"no memory is named {name!r}. {advice}")


def matching(memories: Sequence[Memory], name: str) -> list[Memory]:
    """Return the memories with this id, path, stem or name. Exact spellings take precedence."""
    found = [memory for memory in memories if memory.id == name]
    if not found:
        found = [memory for memory in memories if name in (memory.key, memory.stem, memory.name)]
    if not found:
        normalized = _normalized(name)
        found = [memory for memory in memories if normalized in _normalized_names(memory)]
    return found


def references(memory: Memory, memories: Sequence[Memory]) -> list[Memory]:
    """Return the memories that this one's `[[references]]` name, preferring its own store."""
    return _resolve_references(memory, _by_normalized_name(memories))


def referrers_by_id(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """Map each memory's id to the memories whose `[[references]]` name it."""
    candidates = _by_normalized_name(memories)
    found: dict[str, list[Memory]] = {}
    for memory in memories:
        for target in _resolve_references(memory, candidates):
            found.setdefault(target.id, []).append(memory)
    return found


def masked_id(memory_id: str) -> str:
    """Return the id with its secrets masked.

    A masked id ends in a digest, because two ids may differ only in their secrets.
    """
    source, _, key = memory_id.partition(":")
    masked = mask(key)
    if masked == key:
        return memory_id
    # Without brackets and spaces, so that it can be typed, and listed at start-up.
    plain = replace_masks(masked, "masked")
    return f"{source}:{plain}-{text.digest(memory_id)[:6]}"


def rfc3339(seconds: float) -> str:
    """Format a Unix time as an RFC 3339 timestamp in UTC."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _normalized(name: str) -> str:
    """Return the form of a name that ignores case, separators and `.md`."""
    # An agent asks for a name as it was shown, which may be with its markup escaped.
    name = markup.unescape(name)
    return re.sub(r"[\s_-]+", "-", name.strip().casefold()).removesuffix(".md")


def _normalized_names(memory: Memory) -> set[str]:
    return {_normalized(name) for name in (memory.id, memory.key, memory.stem, memory.name)}


def _beginning_with(memories: Sequence[Memory], name: str) -> list[Memory]:
    normalized = _normalized(name)
    if not normalized:
        return []
    found = []
    for memory in memories:
        names = [memory.key, memory.stem, memory.name]
        # Without this condition, "c" would match every id that starts with `claude-code:`.
        if ":" in normalized:
            names.append(memory.id)
        if any(_normalized(one).startswith(normalized) for one in names):
            found.append(memory)
    return found


def _nearest_ids(memories: Sequence[Memory], name: str) -> list[str]:
    normalized = _normalized(name)[:MAX_COMPARED_LENGTH]
    ids_by_name = {}
    for memory in memories:
        for word in (memory.stem, memory.name):
            ids_by_name[_normalized(word)[:MAX_COMPARED_LENGTH]] = memory.id
    near = difflib.get_close_matches(normalized, ids_by_name, n=5, cutoff=0.5)
    near += [word for word in ids_by_name if normalized and normalized in word]
    return list(dict.fromkeys(ids_by_name[word] for word in near))[:3]


def _by_normalized_name(memories: Sequence[Memory]) -> dict[str, list[Memory]]:
    """Index the memories by name, so that a reference is not compared with all of them."""
    candidates: dict[str, list[Memory]] = {}
    for other in memories:
        for normalized in _normalized_names(other):
            candidates.setdefault(normalized, []).append(other)
    return candidates


def _resolve_references(memory: Memory, candidates: dict[str, list[Memory]]) -> list[Memory]:
    prefix = memory.id.partition(":")[0] + ":"
    resolved = {}
    for name in _referenced_names(memory.content):
        alike = candidates.get(_normalized(name), [])
        siblings = [other for other in alike if other.id.startswith(prefix)]
        found = matching(siblings, name) or matching(alike, name)
        found = [other for other in found if other.key == name] or found
        if len(found) == 1:
            resolved[found[0].id] = found[0]
    return list(resolved.values())


def _referenced_names(content: str) -> list[str]:
    """Return the names in `[[name]]`, `[[name|title]]` and `[[name#part]]`."""
    insides = re.findall(r"\[\[([^\[\]\n]+)\]\]", content)
    names = [re.split("[|#]", inside)[0] for inside in insides]
    return [name for name in dict.fromkeys(names) if name]
