"""Measure search and relevance beside plain baselines. docs/figures.md has the data's format."""

import argparse
import io
import json
import shutil
import tarfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import baselines
from scratch import git, scratch, store_of

from lore_hooks import recall
from lore_hooks.project import open_project
from lore_hooks.search import subject


def labels(path: Path) -> list[dict]:
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines if line.strip()]


def average(values: list) -> str:
    return f"{mean(values):.2f}" if values else "-"


def table(*rows: list[str]) -> None:
    for row in rows:
        print(f"{row[0]:34}" + "".join(f"{cell:>22}" for cell in row[1:]))
    print()


def measure_search(data: Path, folder: Path) -> None:
    ranks, quiet, weak = defaultdict(list), defaultdict(list), []
    queries = labels(data / "queries.jsonl")
    for label in queries:
        repository = folder / "search" / label["store"]
        if not repository.exists():
            (repository / ".git").mkdir(parents=True)
            shutil.copytree(data / "stores" / label["store"], store_of(repository))
        project = open_project(repository)
        hits, _ = recall.search(project, label["query"], limit=10)
        memories = recall.memories(project)
        results = {name: find(memories, label["query"]) for name, find in baselines.SEARCH.items()}
        if not label["expect"]:
            for name, found in results.items():
                quiet[name].append(not found)
            quiet["lore"].append(all(hit.weak for hit in hits))
            continue
        expected = str(store_of(repository) / label["expect"])
        results["lore"] = results[f"  {label['kind']}"] = [hit.memory.file_path for hit in hits]
        for name, found in results.items():
            ranks[name].append(found.index(expected) + 1 if expected in found[:10] else None)
        weak += [hit.weak for hit in hits if hit.memory.file_path == expected]
    table(
        [f"Search, {len(queries)} queries", "recall@5", "MRR", "quiet if no answer"],
        *(
            [
                name,
                average([bool(rank and rank <= 5) for rank in found]),
                average([1 / rank if rank else 0 for rank in found]),
                average(quiet[name]),
            ]
            for name, found in ranks.items()
        ),
        ["lore's right answers called weak", average(weak)],
    )


def stage(label: dict, source: Path, repository: Path) -> None:
    """The commit's parent at HEAD, its change in the index, and the store as it was then."""
    git(repository.parent, "clone", "--shared", "--no-checkout", source, repository)
    git(repository, "update-ref", "--no-deref", "HEAD", f"{label['commit']}^")
    git(repository, "read-tree", label["commit"])
    git(repository, "reset", "-q", "HEAD", "--", label["store_path"])
    archive = git(repository, "archive", f"{label['store_at']}:{label['store_path']}")
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(store_of(repository), filter="data")


def measure_relevance(data: Path, clones: dict[str, Path], folder: Path) -> None:
    shown, recalled, silent = defaultdict(list), defaultdict(list), defaultdict(list)
    every = labels(data / "commits.jsonl")
    commits = [label for label in every if label["repo"] in clones]
    for number, label in enumerate(commits):
        repository = folder / str(number) / label["repo"].rpartition("/")[2]
        repository.parent.mkdir()
        stage(label, clones[label["repo"]], repository)
        project = open_project(repository)
        change = subject.requested(project, [], staged=True)
        memories, found = recall.overview(project, lambda change=change: change)
        results = {name: find(memories, change) for name, find in baselines.RELEVANCE.items()}
        results["lore"] = [one.memory.file_path for one in found[: recall.DEFAULT_RELEVANT]]
        wanted = {str(store_of(repository) / name) for name in label["relevant"]}
        for name, files in results.items():
            shown[name] += [file in wanted for file in set(files)]
            recalled[name] += [file in files for file in wanted]
            silent[name] += [] if wanted else [not files]
    table(
        [f"Relevance, {len(commits)} commits", "precision", "recall", "silent if none"],
        *([n, average(shown[n]), average(recalled[n]), average(silent[n])] for n in shown),
    )
    for name in sorted({label["repo"] for label in every} - clones.keys()):
        print(f"Left out: the commits of {name}. Give --clone {name}=PATH.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds stores/, queries.jsonl and commits.jsonl")
    parser.add_argument("--clone", action="append", default=[], metavar="OWNER/NAME=PATH")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")
    pairs = (clone.partition("=") for clone in arguments.clone)
    clones = {name: Path(path).resolve() for name, _, path in pairs}
    with scratch() as folder:
        measure_search(arguments.data, folder)
        measure_relevance(arguments.data, clones, folder)


if __name__ == "__main__":
    main()
