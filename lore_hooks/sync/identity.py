"""Recognise a project across machines: by its remote, its first commit or a name."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from lore_hooks import masking
from lore_hooks.git import remotes
from lore_hooks.project import Project
from lore_hooks.sync import git, layout
from lore_hooks.sync.remote import Remote
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_TITLE = 40


class Identity(NamedTuple):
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
        own, others = ({_plain(one) for one in (x.remote, x.alias) if one} for x in (self, other))
        return bool(own & others)

    def shares_first_commit(self, other: "Identity") -> bool:
        return bool(self.first_commit) and self.first_commit == other.first_commit

    def is_same_as(self, other: "Identity") -> bool:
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


def _has_full_host(address: str) -> bool:
    return "." in address.partition("/")[0]


def _plain(address: str) -> str:
    """Return the address without the differences in spelling that hosts ignore."""
    host, *parts = unquote(address).lower().split("/")
    host = re.sub(r"^(www|ssh|altssh)\.", "", host).removesuffix(".")
    return "/".join([host, *(part for part in parts if part not in ("", ".", "~"))])


def _title(key: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", key.rpartition("/")[2].lower()).strip("-")


def of(project: Project) -> Identity:
    if not project.layout.common_dir:
        return Identity()
    urls = remotes.urls(project.layout)[:1]
    with suppress(git.GitError):
        urls += [git.expanded(project.top, url) for url in urls]
    # Some hosts take a token as part of the path.
    addresses = [masking.mask(one) for one in dict.fromkeys(map(remotes.address, urls)) if one]
    addresses.sort(key=lambda address: not _has_full_host(address))
    remote, alias, *_ = [*addresses, None, None]
    return Identity(remote, _first_commit(project), alias=alias)


def _first_commit(project: Project) -> str | None:
    with suppress(git.GitError):
        # A shallow clone does not have it.
        if git.line(project.top, "rev-parse", "--is-shallow-repository") != "true":
            return oldest_commit(project)
    return None


def oldest_commit(project: Project) -> str | None:
    if project.layout.common_dir:
        with suppress(git.GitError):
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
        found[folder] = Identity.from_json(layout.from_json(data, where))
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
    return f"{_title(key)[:MAX_TITLE] or 'project'}-{text.digest(key)[:8]}"
