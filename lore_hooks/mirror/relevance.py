"""Rank memories against a change. No signal is enough alone, so three are added up."""

from dataclasses import dataclass

from lore_hooks.git.change import Change
from lore_hooks.mirror.listing import View


@dataclass(frozen=True)
class Ranked:
    rowid: int
    score: float
    reason: str
    evidence: str


def rank(view: View, change: Change, project_name: str) -> list[Ranked]:
    return []
