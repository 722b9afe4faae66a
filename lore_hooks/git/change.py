from collections.abc import Mapping, Sequence
from typing import NamedTuple

# The most characters of `Change.about`.
MAX_ABOUT = 2000


class Edit(NamedTuple):
    """The lines that one file gains and loses."""

    path: str
    added: str
    removed: str = ""
    # Each added line's number in the new file, and each removed line's in the old one. An
    # agent's tool call gives none.
    added_line_numbers: Sequence[int] = ()
    removed_line_numbers: Sequence[int] = ()


class Change(NamedTuple):
    # Relative to the top of the working tree.
    paths: Sequence[str] = ()
    # For the files whose lines were read.
    edits: Sequence[Edit] = ()
    # What a limit left out, for the front end to report.
    cuts: Sequence[str] = ()
    # What the change is for: a commit message, or a request.
    about: str = ""
    # The paths that the user asked about by name.
    named: Sequence[str] = ()
    # Paths past the limit of `paths`. Only a note's own `paths` are matched against them.
    further_paths: Sequence[str] = ()
    # Whether the lines are a shell command.
    is_command: bool = False
    # The old path of each renamed file, by its new path. Both are among the paths.
    renames: Mapping[str, str] = {}

    @property
    def lines(self) -> str:
        return "\n".join(f"{edit.added}\n{edit.removed}" for edit in self.edits).strip()
