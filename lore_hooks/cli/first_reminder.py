"""Find a command that gives a reminder in this repository, by trying it."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice

from lore_hooks import recall
from lore_hooks.git import commands
from lore_hooks.git.commands import GitError
from lore_hooks.memories.memory import Memory
from lore_hooks.project import Project
from lore_hooks.search import git_changes

_MAX_TRIES = 10
_MAX_WORDS = 8


def command(project: Project, notes: list[Memory]) -> str | None:
    newest = sorted(notes, key=lambda note: note.modified, reverse=True)
    for path in islice(_named_files(project, newest), _MAX_TRIES):
        if _reminds(project, (path,), ""):
            return shlex.join(["lore", "relevant", path])
    for note in newest[:_MAX_TRIES]:
        masked = note.masked()
        words = re.findall(r"\w[\w-]+", masked.description or masked.name)
        about = " ".join(words[:_MAX_WORDS])
        if about and _reminds(project, (), about):
            return shlex.join(["lore", "relevant", "--about", about])
    return None


def _named_files(project: Project, notes: list[Memory]) -> Iterator[str]:
    """The tracked files that the notes name, as seen from the working folder."""
    try:
        tracked = [
            path for path in commands.get_tracked_files(project.layout) if path.isprintable()
        ]
    except GitError:
        return
    by_name = {os.path.basename(path): path for path in tracked if "." in path}
    by_name.update({path: path for path in tracked})
    for note in notes:
        for word in re.findall(r"[\w./-]+", f"{note.description} {note.content}"):
            path = by_name.get(word.rstrip("."))
            if not path:
                continue
            relative = os.path.relpath(project.top / path)
            if not relative.startswith("-"):
                yield relative
                break


def _reminds(project: Project, paths: tuple[str, ...], about: str) -> bool:
    change, _ = git_changes.choose(
        project, paths, staged=False, unstaged=False, branch=False, about=about
    )
    return bool(recall.relevant(project, lambda: change, bodies=False))
