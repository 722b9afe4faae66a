"""What the remote holds, and which of it lore will take. docs/sync.md shows the format."""

import json
import re
from collections.abc import Collection
from typing import Any

from lore_hooks.util import encoding
from lore_hooks.util.errors import LoreError

VERSION = 1
MARKER = "lore-sync.json"
PROJECTS = "projects"
PROJECT_FILE = "project.json"
CUES_FILE = "cues.json"
MUTES_FILE = "mutes.json"
METADATA_FILE = "metadata.json"
NOTES = "memory"

MAX_JSON_BYTES = 16 * 1024 * 1024
MAX_PART_BYTES = 240
MAX_DEPTH = 10
# What some machine cannot have in a file's name.
_UNPORTABLE = r'(?i)[\\:*?"<>|]|[ .]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'
# What a host offers to put into a new repository.
_STARTER_FILE = (
    r"(?i)(readme|(un)?licen[sc]e|copying)(-[\w-]+)?(\.(md|markdown|txt|rst|adoc|org))?"
    r"|\.git(ignore|attributes)"
)


def path(folder: str, *names: str) -> str:
    return "/".join([PROJECTS, folder, *names])


def is_note_name(name: str) -> bool:
    """Whether it names a Markdown file inside a store, on every machine."""
    *folders, file = name.split("/")
    if not file.lower().endswith(".md") or not name.isprintable() or len(folders) > MAX_DEPTH:
        return False
    if any(folder.lower().endswith(".md") for folder in folders):
        return False
    return all(map(_is_plain, [*folders, file]))


def _is_plain(part: str) -> bool:
    if part[:1] in ("", ".") or len(part.encode()) > MAX_PART_BYTES:
        return False
    return not re.search(_UNPORTABLE, part)


def to_json(value: object) -> bytes:
    return json.dumps(value, indent=1, sort_keys=True).encode() + b"\n"


def from_json(data: bytes | None, where: str) -> dict[str, Any]:
    if data is None:
        return {}
    try:
        value = json.loads(encoding.decode(data))
    except (ValueError, RecursionError) as error:
        raise LoreError(f"{where} is not valid JSON ({error}). Mend it there.") from None
    if not isinstance(value, dict):
        raise LoreError(f"{where} is not a JSON object. Mend it there.")
    return value


def check_version(marker: bytes | None, url: str) -> None:
    version = from_json(marker, f"{MARKER} in {url}").get("version", VERSION)
    if not isinstance(version, int | float):
        raise LoreError(f"the version in {MARKER} in {url} must be a number. Mend it there.")
    if version != VERSION:
        raise LoreError(f"{url} was written by a later version of lore. Upgrade lore to sync.")


def check_contents(paths: Collection[str], url: str) -> None:
    """Refuse a repository with any other use, because other people may be able to read it."""
    for one in paths:
        is_lores = MARKER in paths and (one == MARKER or one.startswith(f"{PROJECTS}/"))
        if not is_lores and not re.fullmatch(_STARTER_FILE, one):
            raise LoreError(
                f"{url} holds {one!r}, which is not lore's data, so nothing was synced. Use a "
                "private repository that holds nothing else but a README or a licence."
            )
