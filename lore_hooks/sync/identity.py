"""Recognise a project across machines, and choose its folder on the sync remote.

A project is recognised by its own remote's address, its first commit, or a name that the user gave.
When the choice of folder is in doubt, lore warns or refuses.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lore_hooks import masking
from lore_hooks.git import remotes
from lore_hooks.project import Project
from lore_hooks.state import last_sync
from lore_hooks.state.last_sync import LastSync
from lore_hooks.sync import git
from lore_hooks.sync import remote as sync_remote
from lore_hooks.sync.remote import Remote
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_TITLE = 40


class Identity(NamedTuple):
    """What a project is recognised by on every machine."""

    remote: str | None = None
    first_commit: str | None = None
    name: str | None = None
    # The remote's other address, if an `insteadOf` rule rewrites its URL.
    alias: str | None = None

    @classmethod
    def from_json(cls, values: Mapping[str, object]) -> "Identity":
        texts = {key: value for key, value in values.items() if isinstance(value, str)}
        return cls._make(texts.get(key) for key in cls._fields)

    def to_json(self) -> dict[str, str]:
        values = {key: value for key, value in self._asdict().items() if value}
        # A shorthand such as `work:` may stand for another host on another machine.
        if self.alias and not _has_full_host(self.alias):
            del values["alias"]
        return values

    def shares_address(self, other: "Identity") -> bool:
        return bool(self._addresses() & other._addresses())

    def shares_first_commit(self, other: "Identity") -> bool:
        return bool(self.first_commit) and self.first_commit == other.first_commit

    def is_same_as(self, other: "Identity") -> bool:
        """Return whether the two are certainly one project."""
        if self.name or other.name:
            return self.name == other.name
        # A fork has the same first commit, and is another project.
        if self.remote and other.remote:
            return self.shares_address(other)
        return self.shares_first_commit(other)

    def resembles(self, other: "Identity") -> bool:
        """Return whether the two may be one project, which only the user can say."""
        if self.first_commit and other.first_commit:
            return self.shares_first_commit(other) or self.shares_address(other)
        # A shallow clone has only the repository's name to go by.
        return bool(self.remote and other.remote and _title(self.remote) == _title(other.remote))

    def _addresses(self) -> set[str]:
        return {_normalize_address(one) for one in (self.remote, self.alias) if one}


class Folder(NamedTuple):
    """A project's folder on the sync remote."""

    name: str
    # The name that the user gave, or else the repository's identity.
    identity: Identity
    # The identity in the folder's project file, or None if the remote has no such folder yet.
    stored_identity: Identity | None


def identify(project: Project) -> Identity:
    """Return the identity of the project's repository, which is empty outside a repository."""
    if not project.layout.common_dir:
        return Identity()
    urls = remotes.urls(project.layout)[:1]
    with suppress(git.GitError):
        urls += [git.expand_url(project.top, url) for url in urls]
    # Some hosts take a token as part of the path.
    addresses = [masking.mask(one) for one in dict.fromkeys(map(remotes.address, urls)) if one]
    addresses.sort(key=lambda address: not _has_full_host(address))
    remote, alias, *_ = [*addresses, None, None]
    return Identity(remote, _first_commit(project), alias=alias)


def oldest_commit(project: Project) -> str | None:
    """Return the oldest first-parent ancestor of HEAD that this clone has, if any."""
    if project.layout.common_dir:
        with suppress(git.GitError):
            return git.run_text(
                project.top, "rev-list", "--first-parent", "--max-parents=0", "HEAD"
            )
    return None


def remote_projects(remote: Remote) -> dict[str, Identity]:
    """Return the identity of each project on the remote, by the name of its folder."""
    pattern = sync_remote.project_path(r"([a-z0-9-]+)", re.escape(sync_remote.PROJECT_FILE))
    blobs = {}
    for path, entry in remote.tree.items():
        match = re.fullmatch(pattern, path)
        if match and entry.size and entry.size <= sync_remote.MAX_JSON_BYTES:
            blobs[match[1]] = entry.blob
    found = {}
    for folder, data in zip(blobs, remote.read(list(blobs.values())), strict=True):
        where = f"{sync_remote.project_path(folder, sync_remote.PROJECT_FILE)} in {remote.url}"
        found[folder] = Identity.from_json(sync_remote.from_json(data, where))
    return found


def find_folder(identity: Identity, known: dict[str, Identity]) -> str | None:
    """Return the folder of the project with this identity, preferring an exact address match."""
    alike = [folder for folder in known if identity.is_same_as(known[folder])]
    exact = [folder for folder in alike if known[folder].remote == identity.remote]
    return next(iter(exact or alike), None)


def choose_folder(
    own: Identity, known: dict[str, Identity], last: LastSync | None, name: str | None
) -> Folder:
    """Return the folder to sync with. `name` is the project or folder that `--name` gave."""
    if name and not find_folder(Identity(name=name), known):
        is_own = (own.remote or own.first_commit) and name == _new_folder_name(own)
        if name in known or is_own:
            return Folder(name, own, known.get(name))
    if last and not name:
        name = last.name
    identity = Identity(name=name) if name else own
    # A project keeps its folder even if its own remote is renamed.
    if last and last.folder in known and last.name == name:
        folder = last.folder
    else:
        folder = find_folder(identity, known) or _new_folder_name(identity)
    return Folder(folder, identity, known.get(folder))


def refuse_other_repository(
    project: Project, store: Path, own: Identity, known: dict[str, Identity], last: LastSync
) -> None:
    """Raise LoreError if a different repository was last synced at this path."""
    stored = known.get(last.folder, Identity())
    before = stored if last.repository is None else Identity.from_json(last.repository)
    if not (before.remote or before.first_commit) or own.is_same_as(before):
        return
    if last.repository is None:
        # An earlier lore did not mark the clone, so a rename cannot be told from a fork.
        is_same = own.shares_first_commit(before)
    elif last_sync.is_clone_marked(project.layout, last):
        has_other_history = own.first_commit and before.first_commit not in (None, own.first_commit)
        is_same = own.remote == before.remote or not has_other_history
    else:
        is_same = own.is_same_as(stored)
    if is_same:
        return
    separate = "NAME"
    if own.remote or own.first_commit:
        separate = find_folder(own, known) or _new_folder_name(own)
    raise LoreError(
        f"a different repository was last synced at this path ({before.remote or last.folder}), "
        f"so nothing was synced. If this is the same project, run `lore sync --name {last.folder}`"
        f". If not, move the earlier project's memories out of {store}, and run "
        f"`lore sync --name {separate}`."
    )


def warn_of_lookalikes(
    project: Project, folder: Folder, known: dict[str, Identity], told: list[str], *, quietly: bool
) -> list[str]:
    """Warn once about each other folder that may be this project.

    Return `told`, the folders already warned about, with the new ones added.
    """
    found = [
        name
        for name, other in known.items()
        if name != folder.name and name not in told and folder.identity.resembles(other)
    ]
    if quietly:
        return told + found
    for name in found:
        project.warn(
            f"this project syncs with the folder {folder.name}, but {name} "
            f"({known[name].remote or 'no URL'}) has the same first commit or repository name. "
            f"If that is this project and not a fork, join it with `lore sync --name {name}`."
        )
    return told + found


def _has_full_host(address: str) -> bool:
    return "." in address.partition("/")[0]


def _normalize_address(address: str) -> str:
    """Return the address without the differences in spelling that hosts ignore."""
    host, *parts = unquote(address).lower().split("/")
    host = re.sub(r"^(www|ssh|altssh)\.", "", host).removesuffix(".")
    return "/".join([host, *(part for part in parts if part not in ("", ".", "~"))])


def _title(key: str) -> str:
    """Return the last part of an address or name, in a form that can be part of a folder's name."""
    return re.sub(r"[^a-z0-9]+", "-", key.rpartition("/")[2].lower()).strip("-")


def _first_commit(project: Project) -> str | None:
    with suppress(git.GitError):
        # A shallow clone does not have the first commit.
        if git.run_text(project.top, "rev-parse", "--is-shallow-repository") != "true":
            return oldest_commit(project)
    return None


def _new_folder_name(identity: Identity) -> str:
    key = identity.name or identity.remote or identity.first_commit
    if not key:
        raise LoreError(
            "this project has neither a remote's URL nor a first commit to be recognised by. "
            "Run `lore sync --name NAME` with the same name on each machine."
        )
    return f"{_title(key)[:MAX_TITLE] or 'project'}-{text.digest(key)[:8]}"
