"""Score what was shown against the labels, and print tables."""

from collections.abc import Collection, Iterable
from statistics import mean
from typing import NamedTuple


class Figures(NamedTuple):
    precision: float
    recall: float
    # The share of the commits with nothing relevant on which nothing wrong was shown.
    silent: float

    def cells(self) -> list[str]:
        return [f"{figure:.2f}" for figure in self]


def score(results: Iterable[tuple[dict, Collection[str]]]) -> Figures:
    """Return the figures for pairs of a label and the file names that were shown.

    A memory that is labelled "related" counts as neither right nor wrong.
    """
    right = 0
    wrong = 0
    relevant = 0
    silences = []
    for label, shown in results:
        mistakes = set(shown) - set(label["relevant"]) - set(label.get("related", []))
        right += len(set(shown) & set(label["relevant"]))
        wrong += len(mistakes)
        relevant += len(label["relevant"])
        if not label["relevant"]:
            silences.append(not mistakes)
    return Figures(right / max(right + wrong, 1), right / relevant, mean(silences))


def table(*rows: list[str]) -> None:
    """Print the rows in aligned columns."""
    for row in rows:
        print(f"{row[0]:44}" + "".join(f"{cell:>20}" for cell in row[1:]))
    print()
