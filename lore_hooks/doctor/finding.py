from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """Findings with the same `kind`, `problem` and `remedy` are shown as one group."""

    kind: str
    problem: str
    remedy: str
    file: str
    detail: str = ""
    needs_action: bool = True
    # A path as the memory writes it, and as it should now.
    move: tuple[str, str] | None = None
