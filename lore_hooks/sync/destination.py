"""Which repositories may hold the notes."""

import os
import re

from lore_hooks.git import remotes
from lore_hooks.project import Project
from lore_hooks.sync.naming import Identity
from lore_hooks.sync.remote import Remote
from lore_hooks.util import dirs, masking
from lore_hooks.util.errors import LoreError

SETTING = "sync.url"
_OWN = "is this project's own repository, and no note may reach that. Make a private one for them."


def spelled(url: str) -> str:
    """As it is kept in the settings."""
    if not url.strip() or not url.isprintable():
        raise LoreError("that is neither a URL nor a path")
    if masking.find(url) or re.match(r"[\w+]+://[^/:]*:[^/]*@", url):
        raise LoreError("the URL holds a password or token. Leave it to a git credential helper.")
    if "://" in url or remotes.address(url):
        return url
    return os.path.abspath(os.path.expanduser(url))


def of(project: Project) -> Remote:
    if not project.settings[SETTING]:
        raise LoreError("there is no repository to sync with. Run `lore sync init URL` first.")
    return Remote(project.settings[SETTING])


def refuse_own_address(project: Project, url: str) -> None:
    if not project.layout.common_dir:
        return
    address = remotes.spelled_alike(url, project.layout.root)
    own = remotes.spelled_alike(project.layout.root, project.layout.root)
    is_inside = dirs.inside(address, own) and not dirs.inside(dirs.home(), own)
    if is_inside or address == own or address in remotes.of(project.layout):
        raise LoreError(f"{url} {_OWN}")


def refuse_own_commits(identity: Identity, remote: Remote) -> None:
    """It may go by another address, or be a fork."""
    if identity.first_commit and remote.has(identity.first_commit):
        raise LoreError(f"{remote.url} {_OWN}")
