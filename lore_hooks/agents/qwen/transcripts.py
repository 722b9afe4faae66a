"""Which folder one of Qwen Code's project folders is for."""

import os
from contextlib import suppress
from pathlib import Path

from lore_hooks.agents import records, slug
from lore_hooks.util import files, spelling


def worked_in(project_folder: Path) -> str | None:
    for path in sorted(project_folder.glob("chats/*.jsonl")):
        folder = spelling.to_path(records.text_in(_first_line(path), "cwd"))
        if os.path.isabs(folder) and slug.caseless(folder) == project_folder.name:
            return folder
    # Folders with the same slug share the store, so any of them will do.
    for existing in slug.existing_folders(project_folder.name):
        return str(existing)
    return None


def _first_line(path: Path) -> bytes:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.readline(files.MAX_BYTES)
    return b""
