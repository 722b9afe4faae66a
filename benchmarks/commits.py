"""Set up each labelled commit as a project, with its store and its staged change."""

import os
from dataclasses import dataclass
from pathlib import Path

import data
from scratch import git

from lore_hooks import recall
from lore_hooks.hooks.git import commit
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project, open_project
from lore_hooks.search import git_changes
from lore_hooks.search.change import Change
from lore_hooks.state import cues


@dataclass(frozen=True)
class Commit:
    """A labelled commit, staged in a repository of its own."""

    label: dict
    repository: Path
    store: Path
    change: Change
    # The commit message, as the commit hook reads it.
    message: str

    def project(self) -> Project:
        return open_project(self.repository)

    def file_name(self, memory: Memory) -> str:
        """Return the memory's name in the labels. A section has none, and so counts as wrong."""
        return memory.id if memory.is_section else os.path.relpath(memory.file_path, self.store)

    def give_cues(self, rows: list[dict]) -> None:
        """Store the labelled cues for this commit's memories."""
        by_name = {row["name"]: row for row in rows if row["repo"] == self.label["repo"]}
        written = {}
        for memory in recall.memories(self.project(), bodies=False):
            row = by_name.get(memory.key)
            if row:
                fields = [row[key] for key in ("scope", "paths", "words", "tasks")]
                written[memory.id] = cues.Cues(*fields, memory.digest)
        cues.put(self.project().id, written)


def prepare(name: str, clones: dict[str, Path], folder: Path) -> list[Commit]:
    """Return the commits in the label file `name`, each set up under `folder`."""
    found = []
    for number, label in enumerate(data.labels(name)):
        clone = clones[label["repo"]]
        repository = folder / name / str(number) / label["repo"].rpartition("/")[2]
        data.stage(label, clone, repository)
        store = data.unpack_store(label, clone, repository)
        message_file = repository / ".git/COMMIT_EDITMSG"
        message_file.write_bytes(git(repository, "log", "-1", "--format=%B", label["commit"]))
        change = git_changes.staged(open_project(repository).layout)
        found.append(
            Commit(label, repository, store, change, commit.read_message(str(message_file)))
        )
    return found
