"""Store the rules that a person has approved with `lore enforce`.

They are copies, so they stay in force when an agent changes or deletes the memory.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lore_hooks.memories import rules
from lore_hooks.memories.rules import Rule
from lore_hooks.state import storage


class Approval(NamedTuple):
    """One memory's rules, with its name and description, as they were when approved."""

    name: str
    description: str
    rules: Sequence[Rule]


def path_for(project_id: str) -> Path:
    return storage.path_for(project_id, "enforced")


def read(project_id: str) -> dict[str, Approval]:
    """Return the approvals by unmasked memory id. Never raise."""
    found = {}
    for memory_id, entry in storage.read_entries(path_for(project_id)).items():
        if isinstance(entry, dict) and isinstance(entry.get("rules"), list):
            # A memory's frontmatter and its cues may together have more than one list holds.
            parsed = [rule for one in entry["rules"] for rule in rules.parse([one], lambda _: None)]
            name, description = (str(entry.get(key, "")) for key in ("name", "description"))
            found[memory_id] = Approval(name, description, parsed)
    return found


def problem(project_id: str) -> str | None:
    """Return why the file cannot be read, or None if nothing is wrong."""
    return storage.file_problem(path_for(project_id))


def damaged_files(project_id: str) -> list[Path]:
    """Return the files of approvals that lore cannot read, and so cannot erase anything from."""
    path = path_for(project_id)
    return [*storage.damaged_copies(path), *([path] if problem(project_id) else [])]


def put(project_id: str, memory_id: str, approval: Approval) -> None:
    def change(entries: storage.Entries) -> None:
        entries[memory_id] = approval._asdict() | {
            "rules": [one.record() for one in approval.rules]
        }

    storage.update_entries(path_for(project_id), change)


def remove(project_id: str, memory_id: str) -> None:
    storage.remove_entries(path_for(project_id), memory_id)
