from dataclasses import dataclass, field


@dataclass(frozen=True)
class Change:
    """Files, relative to the top of the working tree, and the lines added or removed in them."""

    paths: list[str] = field(default_factory=list)
    lines: str = ""
    # What a limit left out, for the front end to report.
    cuts: list[str] = field(default_factory=list)
