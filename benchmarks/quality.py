"""Print the quality figures of docs/figures.md."""

import argparse
from pathlib import Path

import commits
import data
import relevance_quality
import search_quality
from scratch import scratch

PARTS = ["search", "relevance"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="where the public repositories are, or will be")
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    clones = data.clone_all(arguments.clones)
    with scratch() as folder:
        if arguments.only in (None, "search"):
            search_quality.measure("queries", clones, folder)
            search_quality.measure("questions", clones, folder)
        if arguments.only in (None, "relevance"):
            relevance_quality.measure(commits.prepare("changes", clones, folder), refit=True)
            relevance_quality.measure(commits.prepare("commits", clones, folder), refit=False)


if __name__ == "__main__":
    main()
