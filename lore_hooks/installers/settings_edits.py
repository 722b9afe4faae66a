"""Edit lore's own settings files for `lore config` and `lore link`, keeping comments and layout."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import tomli
import tomlkit

from lore_hooks import recall
from lore_hooks.agents import linked
from lore_hooks.memories import pointers, scanner
from lore_hooks.project import Project
from lore_hooks.state import settings
from lore_hooks.state.settings import Link
from lore_hooks.util import dirs, files, locking, spelling, system, text
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

_MAX_LABEL_LENGTH = 30
# Such a name says nothing, so the label comes from the folder above.
_GENERIC_NAMES = {"memory", "memories", "global"}


def write_setting(path: Path, key: str, value: object) -> None:
    """Set a dotted key in a settings file, or remove the key if `value` is None."""
    *tables, name = key.split(".")
    files.make_folder(path.parent)
    with locking.locked(path.parent):
        try:
            file = Document.from_config(files.read_if_present(path) or b"")
        except ValueError as error:
            raise LoreError(f"{path} is {error}. Save it as UTF-8.") from None
        try:
            tomli.loads(file.text)  # Its errors are the clearer ones.
            document = tomlkit.parse(file.text)
        except ValueError as error:
            raise LoreError(
                f"{path} is not valid TOML{_error_position(error)}. Mend or delete it."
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


def find_links(project: Project, named: str) -> list[Link]:
    """Return the links that have this label, or else those that lead to this path."""
    every = project.settings.links()
    labelled = [link for link in every if link.label == named]
    if labelled:
        return labelled
    path = spelling.canonical(os.path.expanduser(named))
    return [
        one
        for one in every
        if path in map(spelling.canonical, linked.candidate_paths(project, one))
    ]


def add_link(project: Project, named: str, *, everywhere: bool, as_folder: bool) -> Link:
    """Link a project or a folder of memories, and return the new or the existing link."""
    file = _settings_file(project, everywhere)
    path = spelling.as_stored(
        spelling.normalize_windows(os.path.abspath(os.path.expanduser(named)))
    )
    if not os.path.isdir(path):
        raise LoreError(
            f"{path} is not a folder. Name a project, or a folder of Markdown memories."
        )
    if text.encodable(spelling.to_text(path)) != spelling.to_text(path):
        raise LoreError(f"{path} is not valid UTF-8, so a settings file cannot hold it.")
    for link in find_links(project, path):
        if link.file != file:
            continue
        if as_folder and link.kind != settings.FOLDER:
            raise LoreError(f"{path} is linked as a project. Remove that link first.")
        return link
    kind = settings.PROJECT if not as_folder and _is_project(path) else settings.FOLDER
    _check_link_target(project, path, kind, everywhere)
    label = _free_label(path, project.settings.links())
    link = Link(
        label, kind, _path_to_store(project, path, kind, everywhere), file, f"links.{label}"
    )
    for store in linked.stores_of(project, link):
        scanner.scan(store, lambda warning: None)  # It refuses a folder of too many files.
    write_setting(file, f"{link.key}.{kind}", spelling.to_text(link.path))
    project.settings = settings.load(project.layout.common_dir)
    return link


def remove_links(project: Project, named: str, *, everywhere: bool) -> list[Link]:
    """Remove the links with this label or path from one settings file, and return them."""
    found = find_links(project, named)
    if not found:
        raise LoreError(f"{named} is not linked. `lore link` lists the links.")
    is_local = any(link.file != settings.user_file() for link in found)
    file = _settings_file(project, everywhere or not is_local)
    chosen = [link for link in found if link.file == file]
    if not chosen:
        raise LoreError(f"{named} is linked only to this project. Leave out --global.")
    for link in chosen:
        write_setting(file, link.key, None)
    project.settings = settings.load(project.layout.common_dir)
    return chosen


def _error_position(error: ValueError) -> str:
    """Return only a TOML error's position, because the rest of it may quote the file."""
    place = re.search(r" \(at (?:line \d+, column \d+|end of document)\)$", str(error))
    return place[0] if place else ""


def _settings_file(project: Project, everywhere: bool) -> Path:
    if everywhere:
        return settings.user_file()
    if not project.layout.common_dir:
        raise LoreError(f"{project.layout.start} is not in a git repository. Use --global.")
    return settings.repository_file(project.layout.common_dir)


def _is_project(path: str) -> bool:
    """Return whether the path should be linked as a project, and not as a plain folder."""
    other = linked.open_without_links(path)
    if other.layout.top != spelling.canonical(path):
        return False
    if recall.memories(other, bodies=False):
        return True
    # A repository with an index at its top is one in which a team keeps its memories.
    return other.layout.has_git and not os.path.exists(os.path.join(path, pointers.INDEX_FILE))


def _check_link_target(project: Project, path: str, kind: str, everywhere: bool) -> None:
    """Raise LoreError if the path holds the home folder, or is this project itself."""
    if kind == settings.FOLDER and dirs.is_inside(
        os.path.realpath(dirs.home()), os.path.realpath(path)
    ):
        raise LoreError(f"{path} holds all your files. Name the folder that has the memories.")
    is_own = spelling.is_same_path(linked.open_without_links(path).layout.root, project.layout.root)
    if kind == settings.PROJECT and is_own and not everywhere:
        raise LoreError(f"{path} is this project. Name another, or a folder of memories.")


def _path_to_store(project: Project, path: str, kind: str, everywhere: bool) -> str:
    """Return the path to write in the settings: relative for a folder in this repository."""
    # The path is not resolved, so that a symbolic link that came with a clone is still seen.
    if kind == settings.FOLDER and not everywhere and dirs.is_inside(path, project.layout.top):
        return system.relative(path, project.layout.top)
    return path


def _free_label(path: str, existing: Sequence[Link]) -> str:
    """Return a label, made from the path, that no existing link has."""
    names = [re.sub(r"\W+", "-", part.lower()).strip("-") for part in Path(path).parts]
    specific = [name for name in names if name and name not in _GENERIC_NAMES]
    if specific[-1:] == ["claude"]:
        specific.append("team")
    label = (specific or ["notes"])[-1][:_MAX_LABEL_LENGTH]
    taken = {link.label for link in existing}
    numbered = (f"{label}-{number}" for number in count(2))
    if label in taken:
        return next(other for other in numbered if other not in taken)
    return label
