"""Fit the ranker's weights and thresholds, and test them on a repository left out of the fit."""

from dataclasses import dataclass

import numpy
from commits import Commit
from scipy.optimize import minimize
from scipy.special import expit
from scoring import Figures, score

from lore_hooks import agents, recall
from lore_hooks.agents import shared
from lore_hooks.memories.scanner import survey
from lore_hooks.mirror import reading
from lore_hooks.search import relevance
from lore_hooks.search.change import Change
from lore_hooks.search.relevance import Model
from lore_hooks.search.signals import Comparison, Signals
from lore_hooks.state import cues

# How strongly the weights are drawn towards zero.
SHRINKAGE = 20
# The least share of the commits with no relevant memory on which nothing wrong may be shown.
SILENCE = 0.88
# These two count against a memory, and no other signal may.
_NEGATIVE = ("about_length", "not_specific")


@dataclass(frozen=True)
class Measured:
    """The signals of each memory that one change might bring up, by file name."""

    label: dict
    signals: dict[str, Signals]

    def shown(self, model: Model) -> list[str]:
        """Return the file names of the memories that `model` would show, best first."""
        scores = {name: model.score(signals) for name, signals in self.signals.items()}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[: recall.DEFAULT_RELEVANT]
        return [name for name in best if scores[name] >= 0]


def measure(commit: Commit, change: Change) -> Measured:
    """Return the signals of each candidate memory for the change."""
    project = commit.project()

    def read(view) -> dict[str, Signals]:
        written = cues.read(project.id)
        by_rowid = {rowid: written[name] for name, rowid in view.rowids(written).items()}
        comparison = Comparison(view, change, by_rowid)
        memories = view.load(comparison.candidates(relevance.never_shown(view)), bodies=False)
        return {commit.file_name(memories[rowid]): comparison.measure(rowid) for rowid in memories}

    found = survey(agents.find_stores(project), [], project.warn, shared.PREFIX)
    signals, _ = reading.read(project, found, read)
    return Measured(commit.label, signals)


def fit_weights(changes: list[Measured]) -> Signals:
    """Return the weights that logistic regression finds for the labelled changes."""
    rows = []
    answers = []
    for change in changes:
        for name, signals in change.signals.items():
            if name not in change.label["related"]:
                rows.append(signals)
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


def lowest_threshold(changes: list[Measured], weights: Signals, precision: float) -> float:
    """Return the lowest threshold that reaches `precision` and stays silent often enough."""
    no_threshold = Model(weights, 0)
    best = []
    for change in changes:
        scores = {
            name: no_threshold.score(change.signals[name]) for name in change.shown(no_threshold)
        }
        best.append((change.label, scores))
    for twentieths in range(400):
        threshold = twentieths / 20
        results = [(label, [n for n in scores if scores[n] >= threshold]) for label, scores in best]
        figures = score(results)
        if figures.precision >= precision and figures.silent >= SILENCE:
            return threshold
    raise SystemExit("no threshold reaches that precision")


def fit(plain: list[Measured], described: list[Measured], precisions: tuple[float, float]) -> Model:
    """Return a model fitted on the same commits without and with their messages.

    `precisions` holds the precision to reach in each of the two cases.
    """
    weights = fit_weights(plain + described)._replace(about_length=0)
    threshold = lowest_threshold(plain, weights, precisions[0])
    # A message adds to every memory's score, so it raises the threshold as well.
    raised = lowest_threshold(described, weights, precisions[1])
    return Model(weights._replace(about_length=round(threshold - raised, 2)), threshold)


def leave_one_out(
    plain: list[Measured], described: list[Measured], precisions: tuple[float, float]
) -> list[Figures]:
    """Score each repository with a model fitted on the others: without, then with the message."""
    results = ([], [])
    for repo in sorted({change.label["repo"] for change in plain}):
        others = [
            [one for one in group if one.label["repo"] != repo] for group in (plain, described)
        ]
        model = fit(*others, precisions)
        for group, shown in zip((plain, described), results, strict=True):
            shown += [(one.label, one.shown(model)) for one in group if one.label["repo"] == repo]
    return [score(shown) for shown in results]
