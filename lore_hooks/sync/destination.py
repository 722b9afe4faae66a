"""Check which repository may hold the memories, and find the projects that sync with it."""

import os
import re
from contextlib import suppress

from lore_hooks import masking
from lore_hooks.git import remotes
from lore_hooks.project import Project, open_project
from lore_hooks.recall import all_projects
from lore_hooks.state import last_sync, projects
from lore_hooks.sync import git, identity
from lore_hooks.sync.remote import Remote
from lore_hooks.util import dirs
from lore_hooks.util.errors import LoreError

SETTING = "sync.url"
_IS_OWN_REPOSITORY = (
    "is this project's own repository, and no memory may reach that. Make a private one for them."
)


def normalize_url(url: str) -> str:
    """Return the URL or absolute path to keep in the settings. Refuse one with a password."""
    if not url.strip() or not url.isprintable():
        raise LoreError("that is neither a URL nor a path")
    if masking.find_secrets(url) or re.match(r"[\w+]+://[^/:]*:[^/]*@", url):
        raise LoreError("the URL holds a password or token. Leave it to a git credential helper.")
    if "://" in url or remotes.address(url):
        return url
    return os.path.abspath(os.path.expanduser(url))


def configured_remote(project: Project) -> Remote:
    """Return the remote that `lore sync init` set, or raise LoreError if there is none."""
    if not project.settings.sync_url:
        raise LoreError("there is no repository to sync with. Run `lore sync init URL` first.")
    return Remote(project.settings.sync_url)


def refuse_own_address(project: Project, url: str) -> None:
    """Raise LoreError if `url` is the project's repository, inside it, or one of its remotes."""
    if not project.layout.common_dir:
        return
    root = project.layout.root
    own = remotes.normalize_url(root, root)
    taken = {own}.union(*(_addresses(project, one) for one in remotes.urls(project.layout)))
    for address in _addresses(project, url):
        if address in taken or (
            dirs.is_inside(address, own) and not dirs.is_inside(dirs.home(), own)
        ):
            raise LoreError(f"{url} {_IS_OWN_REPOSITORY}")


def refuse_own_commits(project: Project, remote: Remote) -> None:
    """Raise LoreError if the remote is the project's repository at another address, or a fork."""
    # In a shallow clone, this is the oldest commit that the clone has.
    commit = identity.oldest_commit(project)
    if commit and remote.has(commit):
        raise LoreError(f"{remote.url} {_IS_OWN_REPOSITORY}")


def project_roots(current: Project, remote: Remote) -> tuple[list[str], list[str]]:
    """Return the projects that `lore sync --all` covers, and the remote's unmatched folders.

    A project is covered if it has been synced before, or if the remote has a folder for it.
    """
    known = identity.remote_projects(remote)
    candidates = [current.layout.root, *all_projects.roots(current)]
    candidates += [project.root for project in projects.known_projects()]
    folders = {}
    for root in filter(os.path.isdir, dict.fromkeys(candidates)):
        with suppress(OSError, LoreError):
            project = open_project(root, read_only=True)
            last = last_sync.read(project.id)
            if last:
                folders[project.layout.root] = last.folder
                continue
            folder = identity.find_folder(identity.identify(project), known)
            if folder:
                folders[project.layout.root] = folder
    return list(folders), sorted(known.keys() - folders.values())


def _addresses(project: Project, url: str) -> set[str]:
    """Return the URL in comparable form, both before and after the user's `insteadOf` rules."""
    urls = {url}
    with suppress(git.GitError):
        urls.add(git.expand_url(project.top, url))
    return {remotes.normalize_url(one, project.layout.root) for one in urls}
