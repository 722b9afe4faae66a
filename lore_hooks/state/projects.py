"""Identify projects, and record where each one and its stores have been.

A project has one id, which names its mirror and all that lore keeps for it. The id is in
`.git/lore/`, so it moves with the repository and serves every worktree. It is also in the list of
known projects, `projects.toml` in the state folder, which gives it back to a fresh clone at the
same path.

Earlier checkouts and stores are recorded so that a move can be traced. Paths are recorded as UTF-8,
so that they mean the same in every locale.
"""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from lore_hooks.git.layout import Layout, find_layout
from lore_hooks.state import storage
from lore_hooks.util import dirs, encoding, files, spelling, text

LIST_VERSION = 1
IDENTITY_VERSION = "1"


class KnownProject(NamedTuple):
    id: str
    root: str


class Identity(NamedTuple):
    """A project's id, and where that id is on record."""

    id: str
    # Whether `.git/lore/` holds this id already, and for the place where it is now.
    is_recorded: bool = False
    # Whether the list of projects has the id, and whether the project has moved since.
    is_listed: bool = False
    has_moved: bool = False


class _IdentityRecord(NamedTuple):
    id: str
    # Where the common git directory was when the record was written.
    common_dir: str


class StoreUse(NamedTuple):
    """A shared store that a repository has used."""

    folder: Path
    # Where the repository was when lore read this store for it.
    root: str


def identify(layout: Layout) -> Identity:
    """Return a project's identity, without writing anything.

    The id is the same whether or not `record_identity` is called. A copy of a repository gets an id
    of its own, and a repository that was moved keeps its id.
    """
    recorded = _read_identity(layout.common_dir)
    if recorded:
        listed_root = _listed_root(recorded.id, layout.root)
        # Where the id was last seen, if that is not here.
        elsewhere = {recorded.common_dir}
        if listed_root and not spelling.is_same_path(listed_root, layout.root):
            elsewhere.add(find_layout(listed_root).common_dir or "")
        here = layout.common_dir or ""
        elsewhere = {place for place in elsewhere if not spelling.is_same_path(place, here)}
        is_copy = any(_is_still_at(place, recorded.id) for place in elsewhere)
        if not is_copy:
            is_recorded = spelling.is_same_path(recorded.common_dir, here)
            return Identity(recorded.id, is_recorded, bool(listed_root), bool(elsewhere))
    known = known_projects()
    for project in reversed(known):
        if spelling.is_same_path(project.root, layout.root):
            return Identity(project.id, is_listed=True)
    return Identity(_new_id(layout, known))


def record_identity(layout: Layout, identity: Identity, *, has_memories: bool) -> None:
    """Record the id in the git directory, and in the list of projects if needed.

    A project joins the list once it has memories, or has to be told apart from its copies.
    """
    if identity.has_moved or (has_memories and not identity.is_listed):
        add_to_list(KnownProject(identity.id, layout.root))
    if layout.common_dir and not identity.is_recorded:
        place = spelling.to_text(layout.common_dir)
        table = {"version": IDENTITY_VERSION, "id": identity.id, "common_dir": place}
        storage.add_to_table(layout.common_dir, "identity", table)


def list_file() -> Path:
    return dirs.state() / "projects.toml"


def is_id(value: object) -> bool:
    """Return whether a value is a valid project id, and so is safe as a file name."""
    return isinstance(value, str) and len(value) == 16 and not value.strip("0123456789abcdef")


def known_projects() -> list[KnownProject]:
    """Return the listed projects, with the most recently added or moved one last."""
    try:
        document = _load_list()
    except OSError:
        return []
    except (ValueError, RecursionError):
        document = _salvage_list()
    found = []
    for project_id, entry in document["projects"].items():
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            if is_id(project_id):
                found.append(KnownProject(project_id, _root_in(entry)))
    return found


def add_to_list(project: KnownProject) -> None:
    """Add a project, or give it its new root. A list that cannot be written is left alone."""
    with suppress(OSError), storage.locked(list_file(), storage.SHORT_LOCK_SECONDS):
        try:
            document = _load_list()
        except (ValueError, RecursionError):
            document = _salvage_list()
            storage.set_aside(list_file())
        earlier = document["projects"].pop(project.id, None)
        entry = _entry_for(project.root)
        if isinstance(earlier, dict):
            earlier.pop("root_bytes", None)
            entry = earlier | entry  # A later lore may have added keys.
        document["projects"][project.id] = entry
        files.replace(list_file(), tomli_w.dumps(document).encode(), 0o600)


def checkouts(layout: Layout) -> list[str]:
    """Return the roots and worktrees that the repository is recorded to have had."""
    return [spelling.to_path(path) for path in storage.read_table(layout.common_dir, "checkouts")]


def add_checkouts(layout: Layout, paths: Iterable[str]) -> None:
    storage.add_to_table(
        layout.common_dir, "checkouts", {spelling.to_text(path): "" for path in paths}
    )


def used_stores(layout: Layout) -> list[StoreUse]:
    """Return the shared stores that the repository is recorded to have used."""
    found = []
    for folder, root in storage.read_table(layout.common_dir, "stores").items():
        found.append(StoreUse(Path(spelling.to_path(folder)), spelling.to_path(root)))
    return found


def add_store(layout: Layout, folder: Path) -> None:
    if all(use.folder != folder for use in used_stores(layout)):
        entry = {spelling.to_text(str(folder)): spelling.to_text(layout.root)}
        storage.add_to_table(layout.common_dir, "stores", entry)


def adopted_digests(layout: Layout) -> Collection[str]:
    """Return the digests of the files that were copied from earlier stores."""
    return storage.read_table(layout.common_dir, "adopted").keys()


def add_adopted(layout: Layout, digests: Iterable[str]) -> None:
    storage.add_to_table(layout.common_dir, "adopted", dict.fromkeys(digests, ""))


def _load_list() -> dict[str, Any]:
    """Return the list. Raise ValueError if it is damaged, and OSError if it is unreadable."""
    data = files.read_if_present(list_file(), files.ANY_SIZE)
    if not data:
        return {"version": LIST_VERSION, "projects": {}}
    document = storage.parse_toml(data)
    if not isinstance(document.setdefault("projects", {}), dict):
        raise ValueError("projects is not a table")
    return document


def _salvage_list() -> dict[str, Any]:
    """Return the entries of a damaged list that are still intact."""
    entries: dict[str, Any] = {}
    for block in encoding.decode_lossy(_list_bytes()).split("[projects.")[1:]:
        entry = "[projects." + "".join(encoding.split_lines(block)[:2])
        with suppress(ValueError, RecursionError):
            entries |= storage.loads(entry)["projects"]
    return {"version": LIST_VERSION, "projects": entries}


def _list_bytes() -> bytes:
    try:
        return files.read(list_file(), files.ANY_SIZE)
    except OSError:
        return b""


def _root_in(entry: dict[str, str]) -> str:
    root = bytes.fromhex(entry["root_bytes"]) if "root_bytes" in entry else entry["root"].encode()
    if b"\0" in root:
        raise ValueError("not a path")
    return os.fsdecode(root)


def _entry_for(root: str) -> dict[str, str]:
    try:
        return {"root": os.fsencode(root).decode()}
    except UnicodeDecodeError:
        return {"root_bytes": os.fsencode(root).hex()}  # TOML holds only UTF-8.


def _listed_root(project_id: str, likely_root: str) -> str | None:
    """Return the root under which a project is listed, or None if it is not listed.

    Every read calls this, so the usual cases are answered without parsing the whole list.
    """
    contents = _list_bytes()
    heading = f"[projects.{project_id}]".encode()
    if heading not in contents:
        return None
    if heading + b'\nroot = "' + os.fsencode(likely_root) + b'"\n' in contents:
        return likely_root
    for project in known_projects():
        if project.id == project_id:
            return project.root
    return None


def _read_identity(common_dir: str | None) -> _IdentityRecord | None:
    table = storage.read_table(common_dir, "identity")
    if not is_id(table.get("id")):
        return None
    return _IdentityRecord(table["id"], spelling.to_path(table.get("common_dir", "")))


def _is_still_at(common_dir: str, project_id: str) -> bool:
    """Return whether this git directory holds the id, and recorded it at this same path."""
    found = _read_identity(common_dir)
    if not found:
        return False
    return found.id == project_id and spelling.is_same_path(found.common_dir, common_dir)


def _new_id(layout: Layout, known: list[KnownProject]) -> str:
    """Return an unused id. It is not random, so it stays the same if it cannot be recorded."""
    seed = os.fsencode(layout.root)
    if layout.common_dir:
        # A repository that has moved away from this path took its inode along.
        seed += b"\0%d" % os.stat(layout.common_dir).st_ino
    taken = {project.id for project in known}
    project_id = text.digest(seed)
    while project_id in taken:
        project_id = text.digest(project_id)
    return project_id
