"""Measure how often a commit's reminders are right, compared with simple baselines."""

import os

import baselines
import data
import fitting
import replay
from commits import Commit
from scoring import Figures, score, table

from lore_hooks import recall
from lore_hooks.search.change import Change

# The precision that each model's thresholds must reach, without and with the commit message.
PRECISION_WITHOUT_CUES = (0.70, 0.78)
PRECISION_WITH_CUES = (0.82, 0.84)
_HEADINGS = ["precision", "recall", "silent if none"]


def _change(commit: Commit, with_message: bool) -> Change:
    return commit.change._replace(about=commit.message) if with_message else commit.change


def _lore(commits: list[Commit], with_message: bool) -> Figures:
    """Return the figures for the memories that lore shows on each commit."""
    results = []
    for commit in commits:
        change = _change(commit, with_message)
        found = recall.relevant(commit.project(), lambda change=change: change, bodies=False)
        shown = found[: recall.DEFAULT_RELEVANT]
        results.append((commit.label, [commit.file_name(one.memory) for one in shown]))
    return score(results)


def _baselines(commits: list[Commit]) -> list[list[str]]:
    """Return a table row for each baseline method."""
    results = {method: [] for method in baselines.RELEVANCE}
    for commit in commits:
        memories = recall.memories(commit.project())
        for method, find in baselines.RELEVANCE.items():
            paths = find(memories, commit.change)
            names = [os.path.relpath(path, commit.store) for path in paths]
            results[method].append((commit.label, names))
    return [[method, *score(shown).cells()] for method, shown in results.items()]


def measure(commits: list[Commit], *, refit: bool) -> None:
    """Print the figures without cues and then with them. The commits keep their cues afterwards."""
    rows = _baselines(commits)
    held_out = []
    replayed = []
    for kind, precisions in (("no cues", PRECISION_WITHOUT_CUES), ("cues", PRECISION_WITH_CUES)):
        if kind == "cues":
            cue_rows = data.labels("cues")
            for commit in commits:
                commit.give_cues(cue_rows)
        titles = [f"lore, {kind}", f"lore, {kind}, with the message"]
        rows.append([titles[0], *_lore(commits, with_message=False).cells()])
        rows.append([titles[1], *_lore(commits, with_message=True).cells()])
        replayed.append([f"lore, {kind}", *replay.measure(commits).cells()])
        if not refit:
            continue
        plain = [fitting.measure(one, _change(one, with_message=False)) for one in commits]
        described = [fitting.measure(one, _change(one, with_message=True)) for one in commits]
        print(f"Fitted on all, {kind}: {fitting.fit(plain, described, precisions)}\n")
        figures = fitting.leave_one_out(plain, described, precisions)
        for title, one in zip(titles, figures, strict=True):
            held_out.append([title, *one.cells()])
    table([f"Relevance, {len(commits)} commits", *_HEADINGS], *rows)
    table([f"Replayed as {len(commits)} conversations", *_HEADINGS], *replayed)
    if refit:
        table(["Each repository left out of the fit", *_HEADINGS], *held_out)
