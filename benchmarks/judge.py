"""Measure the judge: how right are a model's verdicts on the held-out commits?

The model's part is not scripted. `prompts` writes lore's own requests as `NN-K.txt`, to be answered
in `NN-K.json` by a model that has not seen the labels. `score` reads the answers as `lore check`
does, and keeps the verdicts in `labels/verdicts.jsonl`. Without FOLDER it scores the kept ones.

    python benchmarks/judge.py prompts CLONES FOLDER
    python benchmarks/judge.py score [CLONES FOLDER]
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import commits
import data
from commits import Commit
from scoring import score, table
from scratch import scratch

from lore_hooks.checks import judge, verdicts
from lore_hooks.checks.judge import Plan
from lore_hooks.search import git_changes

# The kind that is kept for a memory which was sent and got no verdict.
NO_VERDICT = "none"


def _plans(clones: Path) -> Iterator[tuple[str, Commit, Plan]]:
    """Yield each commit's number, the commit with its cues given, and lore's requests for it."""
    paths = data.clone_all(clones)
    cues = data.labels("cues")
    with scratch() as place:
        for number, commit in enumerate(commits.prepare("held_out", paths, place), start=1):
            data.date_by_history(commit.label, commit.repository, commit.store)
            commit.give_cues(cues)
            project = commit.project()
            # The staged change lacks the store, whose new text could give the answer away.
            real = git_changes.in_range(project.layout, commit.label["commit"])
            change = commit.change._replace(commits=real.commits)
            yield f"{number:02}", commit, judge.plan(project, [change])


def write_prompts(clones: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, _, plan in _plans(clones):
        for part, request in enumerate(plan.requests, start=1):
            (folder / f"{number}-{part}.txt").write_text(request.prompt, encoding="utf-8")
        for gap in plan.gaps:
            print(f"{number}: {gap}")


def save_verdicts(clones: Path, folder: Path) -> None:
    """Keep a row for each memory that was sent. Stop if an answer is missing or unusable."""
    rows = []
    answers = []
    for number, commit, plan in _plans(clones):
        own = []
        for part, request in enumerate(plan.requests, start=1):
            path = folder / f"{number}-{part}.json"
            try:
                own.append(verdicts.parse(request, path.read_text(encoding="utf-8")))
            except (OSError, ValueError) as error:
                raise SystemExit(f"{path} cannot be used: {error}") from None
        found = verdicts.merge(one for answer in own for one in answer.findings)
        kinds = {one.id: one.kind for one in found}
        about = {key: commit.label[key] for key in ("repo", "commit")}
        for memory in plan.requests[0].memories if plan.requests else []:
            kind = kinds.get(memory.id, NO_VERDICT)
            rows.append(about | {"memory": commit.file_name(memory), "kind": kind})
        answers += own
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    (data.LABELS / "verdicts.jsonl").write_text(lines, encoding="utf-8")
    dropped = sum(answer.dropped for answer in answers)
    unreadable = sum(answer.unreadable for answer in answers)
    print(f"{len(answers)} answers: {dropped} breaks dropped, {unreadable} items unreadable\n")


def print_figures() -> None:
    labels = data.labels("held_out")
    rows = data.labels("verdicts")

    def named(label: dict, *kinds: str) -> list[str]:
        own = [row for row in rows if row["commit"] == label["commit"]]
        return [row["memory"] for row in own if row["kind"] in kinds]

    every = score((label, named(label, *judge.KINDS)) for label in labels)
    breaks = score(({"relevant": label["breaks"]}, named(label, judge.BREAKS)) for label in labels)
    sent = score((label, named(label, *judge.KINDS, NO_VERDICT)) for label in labels)
    relevant, broken = (sum(len(label[key]) for label in labels) for key in ("relevant", "breaks"))
    table(
        [f"The judge, {len(labels)} commits", "precision", "recall", "silent if none"],
        [f"all verdicts ({relevant} relevant)", *every.cells()],
        [f"breaks ({broken} labelled)", *breaks.cells()],
    )
    print(f"Relevant memories among the {judge.CANDIDATES} candidates: {sent.recall:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["prompts", "score"])
    parser.add_argument("clones", type=Path, nargs="?")
    parser.add_argument("folder", type=Path, nargs="?")
    given = parser.parse_args()
    if given.step == "prompts":
        if not given.folder:
            parser.error("prompts needs CLONES and FOLDER")
        write_prompts(given.clones, given.folder)
        return
    if given.folder:
        save_verdicts(given.clones, given.folder)
    print_figures()


if __name__ == "__main__":
    main()
