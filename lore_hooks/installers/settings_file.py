"""Change one of lore's own settings, keeping the rest of the file."""

import re
from pathlib import Path
from typing import Any

import tomlkit

from lore_hooks.util import files, locking, toml
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError


def _place(error: ValueError) -> str:
    """Only where the fault is: the rest of the message may quote the file."""
    place = re.search(r" \(at (?:line \d+, column \d+|end of document)\)$", str(error))
    if place:
        return place[0]
    return ""


def put(path: Path, key: str, value: object) -> None:
    """None removes the key."""
    *tables, name = key.split(".")
    files.make_folder(path.parent)
    with locking.locked(path.parent):
        try:
            file = Document.of_config(files.read_if_present(path) or b"")
        except ValueError as error:
            raise LoreError(f"{path} is {error}. Save it as UTF-8.") from None
        try:
            toml.loads(file.text)  # Its errors are the clearer ones.
            document = tomlkit.parse(file.text)
        except ValueError as error:
            raise LoreError(
                f"{path} is not valid TOML{_place(error)}. Mend or delete it."
            ) from None
        table: Any = document
        for part in tables:
            if value is not None:
                table.setdefault(part, {})
            table = table.get(part, {})
            if not isinstance(table, dict):
                raise LoreError(f"{path}: {part} must be a table. Mend that by hand.")
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value
        files.replace(path, file.with_text(tomlkit.dumps(document)))
