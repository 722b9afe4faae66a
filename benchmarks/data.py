"""Load the labels, and clone the public repositories that they describe."""

import io
import json
import os
import subprocess
import tarfile
from pathlib import Path

from scratch import git, store_of

LABELS = Path(__file__).resolve().parent / "labels"


def labels(name: str) -> list[dict]:
    """Return the rows of `labels/NAME.jsonl`."""
    lines = (LABELS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def save_labels(name: str, rows: list[dict]) -> None:
    """Replace `labels/NAME.jsonl`."""
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
    (LABELS / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


def clone_all(folder: Path) -> dict[str, Path]:
    """Return the path of each repository's clone, `OWNER+NAME` in `folder`. Clone missing ones."""
    clones = {}
    for name in ("stores", "questions", "changes", "held_out", "commits", "handoff"):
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
    """Unpack the label's memories as the store of `repository`, and return its folder."""
    tree = f"{label['store_at']}:{label['store_path']}"
    archive = git(clone, "-c", "safe.directory=*", "archive", tree)
    store = store_of(repository)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(store, filter="data")
    return store


def date_by_history(label: dict, repository: Path, store: Path) -> None:
    """Give each memory the time of the last commit that changed it."""
    options = ["--reverse", "--no-renames", "--name-only", "-z", "--format=%ct"]
    log = git(repository, "log", *options, label["store_at"], "--", label["store_path"]).decode()
    time = 0
    for field in log.replace("\n", "").split("\0"):
        path = store / field.removeprefix(label["store_path"] + "/")
        if field.isdigit():
            time = int(field)
        elif path.is_file():
            os.utime(path, (time, time))


def stage(label: dict, clone: Path, repository: Path) -> None:
    """Create a repository at the commit's parent, and stage the commit without the store."""
    repository.parent.mkdir(parents=True, exist_ok=True)
    options = ["--shared", "--no-checkout"]
    git(repository.parent, "-c", "safe.directory=*", "clone", *options, clone, repository)
    git(repository, "update-ref", "--no-deref", "HEAD", f"{label['commit']}^")
    git(repository, "read-tree", label["commit"])
    git(repository, "reset", "-q", "HEAD", "--", label["store_path"])
    git(repository, "write-tree", "--missing-ok")
