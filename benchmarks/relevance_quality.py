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

# The precision and recall that the commit hook aims for, with the commit message.
GOALS = {"no cues": (0.55, 0.28), "cues": (0.68, 0.38)}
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


def measure(title: str, commits: list[Commit], *, refit: bool = False) -> None:
    """Print the figures without cues and then with them. The commits keep their cues afterwards."""
    rows = _baselines(commits)
    for kind, goal in GOALS.items():
        if kind == "cues":
            cue_rows = data.labels("cues")
            for commit in commits:
                commit.give_cues(cue_rows)
        rows.append([f"{kind}: staged change", *_lore(commits, with_message=False).cells()])
        rows.append([f"{kind}: with the message", *_lore(commits, with_message=True).cells()])
        if refit:
            plain = [fitting.measure(one, _change(one, with_message=False)) for one in commits]
            described = [fitting.measure(one, _change(one, with_message=True)) for one in commits]
            print(f"Fitted on all, {kind}: {fitting.fit(plain, described, goal)}\n")
            figures = fitting.leave_one_out(plain, described, goal)
            rows.append([f"{kind}: the same, each repository left out", *figures.cells()])
        if all("prompt" in commit.label for commit in commits):
            in_full, in_any_form = replay.measure(commits)
            rows.append([f"{kind}: agent, in full", *in_full.cells()])
            rows.append([f"{kind}: agent, in full or as a line", *in_any_form.cells()])
    table([f"{title}, {len(commits)} commits", *_HEADINGS], *rows)
