"""Find the stores that `lore link` and `--memories` add. They are listed like an agent's."""

import os
from pathlib import Path

from lore_hooks import agents
from lore_hooks.agents import shared
from lore_hooks.agents.agent import Agent
from lore_hooks.memories import parser
from lore_hooks.memories.memory import LINKED
from lore_hooks.memories.store import ParsedMemory, Parser, Store
from lore_hooks.project import Project, locate
from lore_hooks.state import settings
from lore_hooks.state.settings import Link
from lore_hooks.util import dirs, spelling
from lore_hooks.util.errors import LoreError, explain

# In the ids of the memories that `--memories` names, unless their folder is linked too.
_NAMED_FOLDER_LABEL = "team"


def stores(project: Project) -> list[Store]:
    """Return the stores of all the project's links, with a warning for each that fails."""
    if not project.follows_links:
        return []
    found = []
    for link in project.settings.links():
        try:
            found += stores_of(project, link)
        except (OSError, LoreError) as error:
            project.warn(f"left out the link {link.label}: {explain(error)}")
    return found


def stores_of(project: Project, link: Link) -> list[Store]:
    """Return the stores that one link adds. Raise LoreError if its folder is gone."""
    path = target(project, link)
    if not os.path.isdir(path):
        project.depends_on(*candidate_paths(project, link))
        raise LoreError(
            f"{path} is gone, or is not on this branch. "
            f"`lore link --remove {link.label}` drops the link."
        )
    if link.kind == settings.FOLDER:
        return [folder_store(link, path)]
    return _project_stores(project, link, path)


def folder_store(link: Link, path: str) -> Store:
    """Return the store for a linked folder of Markdown files."""
    tree = _working_tree_around(path)
    if tree and not dirs.is_inside(os.path.realpath(path), os.path.realpath(tree)):
        raise LoreError(f"{path} is a symbolic link that leaves the working tree.")
    store = Store(LINKED, Path(path), "`lore link`", link.label, parser=_without_origin(None))
    return store._replace(confined=bool(tree), is_admitted=True)


def with_named_folder(project: Project, own: list[Store], path: str) -> list[Store]:
    """Return the stores with the folder that `--memories` names, which needs no trust.

    If the folder is linked too, it takes that link's place and keeps its ids. In a worktree the
    link leads to the main checkout's copy, which may differ.
    """
    label = _label_for(project, path)
    store = Store(LINKED, Path(path), "--memories", label, parser=_without_origin(None))
    store = store._replace(confined=True, is_admitted=True)
    if any(one.prefix == store.prefix for one in own):
        return [store if one.prefix == store.prefix else one for one in own]
    return [*own, store]


def candidate_paths(project: Project, link: Link) -> list[str]:
    """Return the folders that a link may mean.

    A relative path starts from the main checkout or this worktree, or from the home folder for a
    global link.
    """
    bases = [project.layout.root, project.layout.top]
    if link.file.parent == dirs.config():
        bases = [str(dirs.home())]
    return [os.path.normpath(os.path.join(base, os.path.expanduser(link.path))) for base in bases]


def target(project: Project, link: Link) -> str:
    """Return the folder that a link leads to.

    The main checkout's folder is preferred, because all worktrees share one mirror.
    """
    found = candidate_paths(project, link)
    return next(filter(os.path.isdir, found), found[0])


def open_without_links(path: str) -> Project:
    """Open another project read-only, without following its own links."""
    return Project(locate(path), read_only=True, follows_links=False)


def _label_for(project: Project, path: str) -> str:
    """Return the label of the link to this folder, or else one that no link has."""
    try:
        links = project.settings.links()
    except LoreError:
        links = []  # A fault in someone's own links is no reason to skip the team's rules.
    real = os.path.realpath(path)
    for link in links:
        places = map(os.path.realpath, candidate_paths(project, link))
        if link.kind == settings.FOLDER and any(spelling.is_same_path(real, one) for one in places):
            return link.label
    label = _NAMED_FOLDER_LABEL
    while any(link.label == label for link in links):
        label += "-folder"
    return label


def _working_tree_around(path: str) -> str | None:
    """Return the working tree that contains `path`, if any.

    Symbolic links are not resolved, because a pull can turn any folder of a working tree into one.
    """
    for folder in (Path(path), *Path(path).parents):
        # A dotfiles repository is the user's own.
        if dirs.is_inside(dirs.home(), folder):
            return None
        if os.path.lexists(folder / ".git"):
            return str(folder)
    return None


def _project_stores(project: Project, link: Link, path: str) -> list[Store]:
    """Return a linked project's stores, with ids that carry the link's label."""
    other = open_without_links(path)
    if spelling.is_same_path(other.layout.root, project.layout.root):
        return []
    found = []
    for store in agents.find_stores(other):
        qualifier = link.label
        if store.source in project.settings.sources_off:
            continue
        if store.prefix != shared.PREFIX:
            qualifier += "+" + store.prefix[:-1].replace("@", "+")
        parser = _without_origin(store.parser)
        store = store._replace(source=LINKED, qualifier=qualifier, parser=parser)
        found.append(store._replace(chosen_by="`lore link`", in_prompt=False, is_admitted=True))
    project.depends_on(*other.dependencies)
    for warning in other.warnings:
        project.warn(f"in the linked project {path}: {warning}")
    return found


def _without_origin(parse: Parser | None) -> Parser:
    """Wrap a parser to drop the session id, which is not in this project's transcripts."""

    def parse_linked(key: str, source: str) -> ParsedMemory | None:
        memory = (parse or parser.parse)(key, source)
        return memory._replace(origin=None) if memory else None

    return parse_linked


AGENT = Agent(name=LINKED, title="Linked memories", setup=None, source=LINKED, stores=stores)
