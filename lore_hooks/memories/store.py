"""The `Store` that an agent's module describes, and the `ParsedMemory` that a parser returns."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

# Where file managers, editors, sync tools and version control keep deleted files and old versions.
_TRASH = re.compile(
    r"(?i)\.trash(es|-\d+)?|\$recycle\.bin|[#@.]recycle|[#.]snapshots?|\.(st)?versions"
    r"|\.history|\.sync|\.dropbox\.cache|\.obsidian|\.git|\.hg|\.jj|\.svn"
)


def is_trash(folder_name: str) -> bool:
    """Return whether a folder of this name holds deleted files or old versions."""
    return bool(_TRASH.fullmatch(folder_name))


class ParsedMemory(NamedTuple):
    """What a parser reads from one file."""

    name: str
    description: str | None
    type: str | None
    content: str
    branch: str | None = None
    # Overrides the file's time.
    modified: float | None = None
    # The agent's session that wrote it, from which the branch can be looked up.
    origin: str | None = None
    # For a store that all projects share: where the work was done.
    folder: str | None = None
    # Files with the same value are one memory, and the first store's file stands for it.
    duplicate_key: str | None = None
    # Globs from the top of the working tree. A change that matches one brings the memory up.
    paths: tuple[str, ...] = ()
    # Whether the description is only the first sentence, so that an index line is a better one.
    is_description_guessed: bool = False
    is_superseded: bool = False
    # The items under `rules` in its frontmatter, not yet validated.
    rules: Sequence[object] = ()


# Takes the path in the store without `.md`, and the text. None means "not a memory".
Parser = Callable[[str, str], ParsedMemory | None]


class Store(NamedTuple):
    """A folder of Markdown memories, and how to read it."""

    source: str
    folder: Path
    # The setting or rule that chose the folder, for `lore doctor`.
    chosen_by: str
    # Tells several stores of one source apart in ids.
    qualifier: str = ""
    # Whether its own agent, started in the same folder, loads it without lore.
    in_prompt: bool = False
    # None for the common parser.
    parser: Parser | None = None
    # Subfolders that hold no memories.
    skip: tuple[str, ...] = ()
    # Regular expressions for the keys of files that the agent is told to ignore.
    ignored: tuple[str, ...] = ()
    # Set for stores in a working tree, where a link may have come with the clone.
    confined: bool = False
    # Set for a store that the user has linked, which needs no further trust.
    is_admitted: bool = False
    # The setting that keeps the agent from loading its own store, for `lore doctor`.
    switched_off_by: str | None = None

    @property
    def prefix(self) -> str:
        """Return the start of its memories' ids: `source:` or `source@qualifier:`."""
        qualifier = self.qualifier.replace(":", "-")
        return f"{self.source}@{qualifier}:" if qualifier else f"{self.source}:"
