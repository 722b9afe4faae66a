"""Choose the project's folder on the remote, and speak up when the choice is in doubt."""

from pathlib import Path
from typing import NamedTuple

from lore_hooks.project import Project
from lore_hooks.state import last_sync
from lore_hooks.state.last_sync import LastSync
from lore_hooks.sync import identity as sync_identity
from lore_hooks.sync.identity import Identity
from lore_hooks.util.errors import LoreError


class Folder(NamedTuple):
    name: str
    # The repository, or else the name that the user gave.
    identity: Identity
    # What the remote says of the folder. None if it is not there yet.
    held_as: Identity | None


def choose(
    own: Identity, known: dict[str, Identity], last: LastSync | None, name: str | None
) -> Folder:
    """Return the folder. `name` is a project's name or a folder's, as `--name` gave it."""
    if name and not sync_identity.find(Identity(name=name), known):
        is_own = (own.remote or own.first_commit) and name == sync_identity.new_folder(own)
        if name in known or is_own:
            return Folder(name, own, known.get(name))
    if last and not name:
        name = last.name
    identity = Identity(name=name) if name else own
    # It stays with its folder even if its remote is renamed.
    if last and last.folder in known and last.name == name:
        folder = last.folder
    else:
        folder = sync_identity.find(identity, known) or sync_identity.new_folder(identity)
    return Folder(folder, identity, known.get(folder))


def refuse_other_repository(
    project: Project, store: Path, own: Identity, known: dict[str, Identity], last: LastSync
) -> None:
    """Stop if the last sync at this path was another repository's."""
    held = known.get(last.folder, Identity())
    before = held if last.repository is None else Identity.from_json(last.repository)
    if not (before.remote or before.first_commit) or own.is_same_as(before):
        return
    if last.repository is None:
        # An earlier lore did not mark the clone, so a rename cannot be told from a fork.
        is_same = own.shares_first_commit(before)
    elif last_sync.is_marked(project.layout, last):
        has_other_history = own.first_commit and before.first_commit not in (None, own.first_commit)
        is_same = own.remote == before.remote or not has_other_history
    else:
        is_same = own.is_same_as(held)
    if is_same:
        return
    separate = "NAME"
    if own.remote or own.first_commit:
        separate = sync_identity.find(own, known) or sync_identity.new_folder(own)
    raise LoreError(
        f"a different repository was last synced at this path ({before.remote or last.folder}), "
        f"so nothing was synced. If this is the same project, run `lore sync --name {last.folder}`"
        f". If not, move the earlier project's memories out of {store}, and run "
        f"`lore sync --name {separate}`."
    )


def tell_of_lookalikes(
    project: Project, folder: Folder, known: dict[str, Identity], told: list[str], *, quietly: bool
) -> list[str]:
    """Warn once of each other folder that may be this project. Return all that were told of."""
    found = [
        name
        for name, other in known.items()
        if name != folder.name and name not in told and folder.identity.resembles(other)
    ]
    for name in [] if quietly else found:
        project.warn(
            f"this project syncs with the folder {folder.name}, but {name} "
            f"({known[name].remote or 'no URL'}) has the same first commit or repository name. "
            f"If that is this project and not a fork, join it with `lore sync --name {name}`."
        )
    return told + found
