"""Fit the ranker's weights and threshold, and test them on a repository left out of the fit."""

import math
from dataclasses import dataclass

import numpy
from commits import Commit
from scipy.optimize import minimize
from scipy.special import expit
from scoring import Figures, score

from lore_hooks import recall
from lore_hooks.mirror.view import View
from lore_hooks.recall import refreshing
from lore_hooks.search import relevance
from lore_hooks.search.change import Change
from lore_hooks.search.relevance import Model, Ranked
from lore_hooks.search.signals import Signals
from lore_hooks.state import cues

# How strongly the weights are drawn towards zero.
SHRINKAGE = 20
# These two count against a memory, and no other signal may.
_NEGATIVE = ("about_length", "not_specific")


@dataclass(frozen=True)
class Measured:
    """Each memory that one change might bring up, by file name."""

    label: dict
    candidates: dict[str, Ranked]

    def shown(self, model: Model) -> list[str]:
        """Return the file names of the memories that `model` would show, best first."""
        keys = {
            name: (one.is_exact, model.score(one.signals)) for name, one in self.candidates.items()
        }
        best = sorted(keys, key=keys.__getitem__, reverse=True)[: recall.DEFAULT_RELEVANT]
        return [name for name in best if keys[name] >= (False, 0)]


def measure(commit: Commit, change: Change) -> Measured:
    """Return the candidates for the change, without an index's sections, which have no labels."""
    project = commit.project()

    def read(view: View) -> dict[str, Ranked]:
        written = cues.read(project.id)
        by_rowid = {rowid: written[name] for name, rowid in view.rowids(written).items()}
        ranked = relevance.rank(view, change, by_rowid, view.sections(), -math.inf)
        memories = view.load([one.rowid for one in ranked], bodies=False)
        return {commit.file_name(memories[one.rowid]): one for one in ranked}

    return Measured(commit.label, refreshing.read(project, read))


def fit_weights(changes: list[Measured]) -> Signals:
    """Return the weights that logistic regression finds for the labelled changes."""
    rows = []
    answers = []
    for change in changes:
        for name, one in change.candidates.items():
            if name not in change.label["related"]:
                rows.append(one.signals)
                answers.append(name in change.label["relevant"])
    spread = numpy.std(rows, axis=0) + 1e-9
    inputs = numpy.array(rows) / spread
    wanted = numpy.array(answers)

    def loss(values):
        weights = values[1:]
        sums = inputs @ weights + values[0]
        errors = expit(sums) - wanted
        total = (numpy.logaddexp(0, sums) - wanted * sums).sum() + SHRINKAGE * weights @ weights / 2
        return total, numpy.r_[errors.sum(), inputs.T @ errors + SHRINKAGE * weights]

    bounds = [(None, None)]
    for field in Signals._fields:
        bounds.append((None, 0) if field in _NEGATIVE else (0, None))
    start = numpy.zeros(len(bounds))
    found = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return Signals(*(round(float(weight), 1) for weight in found[1:] / spread))


def fit(plain: list[Measured], described: list[Measured], goal: tuple[float, float]) -> Model:
    """Return a model fitted on the same commits without and with their messages.

    Its threshold brings the commits with messages nearest to `goal`, a precision and a recall.
    """
    weights = fit_weights(plain + described)
    # Only these can be shown, whatever the threshold.
    best = []
    for change in described:
        names = change.shown(Model(weights, threshold=-100))
        best.append(Measured(change.label, {name: change.candidates[name] for name in names}))

    def share_of_goal(model: Model) -> float:
        figures = score((one.label, one.shown(model)) for one in best)
        return min(figures.precision / goal[0], 1) + min(figures.recall / goal[1], 1)

    return max((Model(weights, tenths / 10) for tenths in range(100)), key=share_of_goal)


def leave_one_out(
    plain: list[Measured], described: list[Measured], goal: tuple[float, float]
) -> Figures:
    """Score each repository's commits, with their messages, by a model fitted on the others."""
    shown = []
    for repo in sorted({change.label["repo"] for change in plain}):
        others = [
            [one for one in group if one.label["repo"] != repo] for group in (plain, described)
        ]
        model = fit(*others, goal)
        shown += [(one.label, one.shown(model)) for one in described if one.label["repo"] == repo]
    return score(shown)
