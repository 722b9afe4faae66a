"""The labels, and the public repositories that they are about."""

import io
import json
import subprocess
import tarfile
from pathlib import Path

from scratch import git, store_of

LABELS = Path(__file__).resolve().parent / "labels"


def labels(name: str) -> list[dict]:
    lines = (LABELS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def clone_all(folder: Path) -> dict[str, Path]:
    """Each repository's clone, which is `OWNER+NAME` in the folder. Missing ones are made."""
    clones = {}
    for name in ("stores", "questions", "changes", "commits"):
        for label in labels(name):
            clones[label["repo"]] = (folder / label["repo"].replace("/", "+")).resolve()
    for repo, clone in clones.items():
        if clone.exists():
            continue
        command = ["git", "clone", "--bare", f"https://github.com/{repo}", clone]
        if subprocess.run(command, check=False).returncode:
            raise SystemExit(f"{repo} could not be cloned. Put a clone of it at {clone}.")
    return clones


def unpack_store(label: dict, clone: Path, repository: Path) -> Path:
    """Make the label's store the store of `repository`."""
    tree = f"{label['store_at']}:{label['store_path']}"
    archive = git(clone, "-c", "safe.directory=*", "archive", tree)
    store = store_of(repository)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(store, filter="data")
    return store


def stage(label: dict, clone: Path, repository: Path) -> None:
    """A repository with the commit's parent at HEAD, and its change staged without the store."""
    repository.parent.mkdir(parents=True)
    options = ["--shared", "--no-checkout"]
    git(repository.parent, "-c", "safe.directory=*", "clone", *options, clone, repository)
    git(repository, "update-ref", "--no-deref", "HEAD", f"{label['commit']}^")
    git(repository, "read-tree", label["commit"])
    git(repository, "reset", "-q", "HEAD", "--", label["store_path"])
    git(repository, "write-tree", "--missing-ok")
