"""The type in which every check reports a problem."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """One problem that the doctor found.

    Findings with the same `kind`, `problem` and `remedy` are shown as one group.
    """

    kind: str
    problem: str
    remedy: str
    file: str
    detail: str = ""
    needs_action: bool = True
    # For a moved file: its path as the memory writes it, and the path to write instead.
    move: tuple[str, str] | None = None
