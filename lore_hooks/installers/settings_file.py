"""Change one of lore's own settings, keeping the rest of the file."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from lore_hooks import encoding, files, locking
from lore_hooks.errors import LoreError


def put(path: Path, key: str, value: object) -> None:
    """None removes the key."""
    *tables, name = key.split(".")
    with locking.locked(path.parent):
        try:
            source = encoding.decode(files.read_if_present(path) or b"")
            tomllib.loads(source)  # Its errors are the clearer ones.
            document = tomlkit.parse(source)
        except ValueError as error:
            raise LoreError(f"{path} is not valid TOML ({error}). Mend or delete it.") from None
        table: Any = document
        for part in tables:
            table = table.get(part, {}) if value is None else table.setdefault(part, {})
            if not isinstance(table, dict):
                raise LoreError(f"{path}: {part} must be a table. Mend that by hand.")
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value
        files.replace(path, tomlkit.dumps(document).encode())
