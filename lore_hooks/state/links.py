"""The links that the user has made: the table `links` in the two settings files."""

import re
from pathlib import Path
from typing import NamedTuple

from lore_hooks.state import settings
from lore_hooks.util import spelling
from lore_hooks.util.errors import LoreError

FOLDER = "folder"
PROJECT = "project"


class Link(NamedTuple):
    # It is in the ids of the link's notes, so it never changes.
    label: str
    kind: str
    # A folder in the repository is given from its root, so that the link moves with it.
    path: str
    file: Path
    # Its key in that file.
    key: str


def read(common_dir: str | None) -> list[Link]:
    """The repository's links, and then the global ones."""
    found = []
    if common_dir:
        found = _read(settings.repository_file(common_dir))
    taken = {link.label for link in found}
    for link in _read(settings.user_file()):
        if link.label in taken:
            link = link._replace(label=f"{link.label}-global")
        found.append(link)
    return found


def _read(file: Path) -> list[Link]:
    table = settings.document(file).get("links", {})
    if not isinstance(table, dict):
        raise LoreError(f"{file}: links must be a table. Mend it, or delete that line.")
    found = []
    for label, entry in table.items():
        kinds = [kind for kind in (FOLDER, PROJECT) if _is_path(entry, kind)]
        if not kinds or not re.fullmatch(r"[\w-]+", label):
            raise LoreError(
                f"{file}: the link {label!r} needs a one-word name, and a {FOLDER} or a {PROJECT}."
            )
        path = spelling.to_path(entry[kinds[0]])
        found.append(Link(label, kinds[0], path, file, f"links.{label}"))
    return found


def _is_path(entry: object, kind: str) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get(kind), str):
        return False
    return entry[kind] != "" and "\0" not in entry[kind]
