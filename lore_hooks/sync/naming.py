"""Recognise a project across machines: by its remote, its first commit or a name."""

import re
from contextlib import suppress
from typing import NamedTuple

from lore_hooks.git import remotes
from lore_hooks.project import Project
from lore_hooks.sync import git, layout
from lore_hooks.sync.remote import Remote
from lore_hooks.util import masking, text
from lore_hooks.util.errors import LoreError

MAX_TITLE = 40


class Identity(NamedTuple):
    remote: str | None = None
    first_commit: str | None = None
    name: str | None = None

    def is_same_as(self, other: "Identity") -> bool:
        if self.name or other.name:
            return self.name == other.name
        # A fork has the same first commit, and is another project.
        if self.remote and other.remote:
            return self.remote == other.remote
        return bool(self.first_commit) and self.first_commit == other.first_commit


def of(project: Project) -> Identity:
    if not project.layout.common_dir:
        return Identity()
    addresses = [remotes.address(url) for url in remotes.urls(project.layout)[:1]]
    # Some hosts take a token as part of the path.
    safe = [masking.mask(address) for address in addresses if address]
    return Identity(next(iter(safe), None), _first_commit(project))


def _first_commit(project: Project) -> str | None:
    with suppress(git.GitError):
        # A shallow clone does not have it.
        if git.line(project.top, "rev-parse", "--is-shallow-repository") != "true":
            return git.line(project.top, "rev-list", "--first-parent", "--max-parents=0", "HEAD")
    return None


def held(remote: Remote) -> dict[str, Identity]:
    """The remote's projects, by their folders."""
    pattern = layout.path(r"([a-z0-9-]+)", re.escape(layout.PROJECT_FILE))
    blobs = {}
    for path, entry in remote.tree.items():
        match = re.fullmatch(pattern, path)
        if match and entry.size and entry.size <= layout.MAX_JSON_BYTES:
            blobs[match[1]] = entry.blob
    found = {}
    for folder, data in zip(blobs, remote.read(list(blobs.values())), strict=True):
        where = f"{layout.path(folder, layout.PROJECT_FILE)} in {remote.url}"
        values = layout.from_json(data, where)
        found[folder] = Identity._make(values.get(key) for key in Identity._fields)
    return found


def find(identity: Identity, known: dict[str, Identity]) -> str | None:
    alike = [folder for folder in known if identity.is_same_as(known[folder])]
    exact = [folder for folder in alike if known[folder].remote == identity.remote]
    return next(iter(exact or alike), None)


def new_folder(identity: Identity) -> str:
    key = identity.name or identity.remote or identity.first_commit
    if not key:
        raise LoreError(
            "this project has neither a remote's URL nor a first commit to be recognised by. "
            "Run `lore sync --name NAME` with the same name on each machine."
        )
    title = re.sub(r"[^a-z0-9]+", "-", key.rpartition("/")[2].lower()).strip("-")
    return f"{title[:MAX_TITLE] or 'project'}-{text.digest(key)[:8]}"
