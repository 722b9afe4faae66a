"""Measure how often a search finds the labelled memory, compared with simple baselines."""

from collections import defaultdict
from pathlib import Path
from statistics import mean

import baselines
import data
import model
from scoring import table
from scratch import store_of

from lore_hooks import recall
from lore_hooks.project import open_project


def _average(values: list) -> str:
    return f"{mean(values):.2f}" if values else "-"


def measure(name: str, clones: dict[str, Path], folder: Path) -> None:
    """Print the figures for the queries in the label file `name`."""
    stores = {row["store"]: row for row in data.labels("stores")}
    # By method or kind of query: 1/rank of each right answer, or 0 if it was not in the first ten.
    reciprocals = defaultdict(list)
    quiet = defaultdict(list)
    weak = defaultdict(list)
    queries = data.labels(name)
    for label in queries:
        label = stores.get(label.get("store"), {}) | label
        repository = folder / name / label["repo"]
        if not repository.exists():
            (repository / ".git").mkdir(parents=True)
            data.unpack_store(label, clones[label["repo"]], repository)
            model.enable(repository)
        project = open_project(repository)
        hits = {}
        for method, words_only in (("lore, by words", True), ("lore, with the model", False)):
            hits[method] = recall.search(project, label["query"], 10, words_only=words_only).hits
        memories = recall.memories(project)
        results = {}
        for method, find in baselines.SEARCH.items():
            results[method] = find(memories, label["query"])[:10]
        if not label["expect"]:
            for method, found in results.items():
                quiet[method].append(not found)
            for method, found in hits.items():
                quiet[method].append(all(hit.weak for hit in found))
            continue
        expected = str(store_of(repository) / label["expect"])
        for method, found in hits.items():
            results[method] = [hit.memory.file_path for hit in found]
            results[f"{method}: {label['kind']}"] = results[method]
            weak[method] += [hit.weak for hit in found if hit.memory.file_path == expected]
        for method, found in results.items():
            reciprocal = 1 / (found.index(expected) + 1) if expected in found else 0
            reciprocals[method].append(reciprocal)
    rows = [[f"Search, {len(queries)} {name}", "recall@5", "MRR", "quiet", "right but weak"]]
    for method, values in sorted(reciprocals.items()):
        in_first_five = [value >= 1 / 5 for value in values]
        columns = [in_first_five, values, quiet[method], weak[method]]
        rows.append([method, *map(_average, columns)])
    table(*rows)
