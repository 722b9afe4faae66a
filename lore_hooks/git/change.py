from collections.abc import Sequence
from typing import NamedTuple

# The most characters of `Change.about`.
MAX_ABOUT = 2000


class Edit(NamedTuple):
    """The lines that one file gains and loses."""

    path: str
    added: str
    removed: str = ""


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

    @property
    def lines(self) -> str:
        return "\n".join(f"{edit.added}\n{edit.removed}" for edit in self.edits).strip()
