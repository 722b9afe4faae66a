"""Change one of lore's own settings, keeping the rest of the file."""

import re
from pathlib import Path
from typing import Any

import tomlkit

from lore_hooks.util import encoding, files, locking, toml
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
            source = encoding.decode(files.read_if_present(path) or b"")
            toml.loads(source)  # Its errors are the clearer ones.
            document = tomlkit.parse(source)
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
        files.replace(path, tomlkit.dumps(document).encode())
