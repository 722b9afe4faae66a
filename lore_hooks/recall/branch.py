"""Find the memories that belong to the current branch: saved on it, or named like it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lore_hooks.memories.memory import INDEX, Memory
from lore_hooks.project import Project
from lore_hooks.search import terms

MAX_NAMED_LIKE = 5
# A single word that is in more names than this is an area of the project, not a piece of work.
MAX_SHARING_ONE_WORD = 3
MAX_NAME_LENGTH = 300

# Words that say what kind of branch or memory it is, but not what it is about.
_GENERIC = """add agent branch bug bugfix change chore claude cleanup codex dev develop development
doc draft epic feat feature feedback fix fixes hotfix improve issue main master misc new old patch
phase pr prod production project refactor reference release remove staging story task temp test
testing ticket tmp update use user wip work worktree"""
_IGNORED = terms.STOP_WORDS.union(_GENERIC.split())
# The numbers in `1.12.0` and `2026-04-22` are not tickets.
_VERSION_OR_DATE = r"\d\d?(?:\.\d{1,4}){1,3}|20\d\d(?:[-_][01]\d(?!\d))(?:[-_][0-3]\d(?!\d))?"
_TICKET = r"(?:issue|bug|pr|gh)?0*([1-9]\d+)"


class BranchMemories(NamedTuple):
    """The current branch's memories. Each list is newest first, and no memory is in both."""

    saved_on: list[Memory]
    named_like: list[Memory]


def for_branch(project: Project, memories: Sequence[Memory]) -> BranchMemories:
    """Return those of the memories that belong to the current branch. Bodies are not needed.

    None belongs to the default branch or to a detached HEAD.
    """
    branch = project.branch
    if not branch or not memories:
        return BranchMemories([], [])
    if project.default_branch and project.default_branch.name == branch:
        return BranchMemories([], [])
    # An index is about the whole store, whichever branch it was last written on.
    newest = sorted(
        (memory for memory in memories if memory.memory_type != INDEX),
        key=lambda memory: -memory.modified,
    )
    saved_on = [memory for memory in newest if memory.branch == branch]
    alike = _named_like(branch, newest, project.root.name)
    return BranchMemories(saved_on, [memory for memory in alike if memory.branch != branch])


def _named_like(branch: str, memories: Sequence[Memory], repository: str) -> list[Memory]:
    """Return the memories whose names are closest to the branch's, in the order given."""
    tickets = _tickets(_words(branch))
    # What comes before a slash is a kind of work, or the name of a person or a tool.
    subject = _subject(_words(branch.rpartition("/")[2])) - _subject(_words(repository))
    if not tickets and not subject:
        return []

    closeness = {}
    with_only_word = []
    for memory in memories:
        words = _words(memory.name) | _words(memory.stem)
        has_ticket = bool(tickets & _tickets(words))
        shared = len(subject & _subject(words))
        if has_ticket or shared >= 2:
            closeness[memory.id] = (has_ticket, shared)
        elif shared and len(subject) == 1:
            with_only_word.append(memory.id)
    if len(with_only_word) <= MAX_SHARING_ONE_WORD:
        closeness |= dict.fromkeys(with_only_word, (False, 1))
    closest = sorted(closeness, key=closeness.__getitem__, reverse=True)[:MAX_NAMED_LIKE]
    return [memory for memory in memories if memory.id in closest]


def _words(name: str) -> set[str]:
    ordered, _ = terms.words(re.sub(_VERSION_OR_DATE, " ", name[:MAX_NAME_LENGTH]))
    return set(ordered)


def _tickets(words: set[str]) -> set[str]:
    """Return the numbers of two or more digits, as in `PROJ-1234` or `pr531`."""
    numbered = (word for word in words if word[-1].isdigit())
    return {match[1] for word in numbered if (match := re.fullmatch(_TICKET, word))}


def _subject(words: set[str]) -> set[str]:
    """Return the words that say what a name is about, without a plural's "s"."""
    singular = {word.removesuffix("s") for word in words - _IGNORED if len(word) > 1}
    return {word for word in singular - _IGNORED if not word.isdigit()}
