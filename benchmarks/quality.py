"""Print the quality figures of docs/figures.md."""

import argparse
from pathlib import Path

import commits
import data
import relevance_quality
import search_quality
from scratch import scratch

PARTS = ["search", "relevance", "held-out"]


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
            fitted = commits.prepare("changes", clones, folder)
            relevance_quality.measure("Fitted on", fitted, refit=True)
            relevance_quality.measure("Strict labels", commits.prepare("commits", clones, folder))
        if arguments.only in (None, "held-out"):
            relevance_quality.measure("Held out", commits.prepare("held_out", clones, folder))


if __name__ == "__main__":
    main()
