"""Where the model and the vectors are. Asking loads neither SQLite nor NumPy."""

import os
from pathlib import Path

from lore_hooks.project import Project
from lore_hooks.util import dirs

SETTING = "semantic.model"
_VOCABULARY = ".vocabulary.v1.npy"
_VECTORS = ".vectors.v1.sqlite3"


def model_folder(project: Project) -> Path | None:
    """None while search by meaning is off."""
    if not project.settings[SETTING]:
        return None
    return Path(os.path.expanduser(project.settings[SETTING]))


def downloads() -> Path:
    return dirs.cache() / "models"


def vectors(project: Project) -> Path:
    return dirs.cache() / f"{project.id}{_VECTORS}"


def vocabulary(model_id: str) -> Path:
    return downloads() / f"{model_id}{_VOCABULARY}"


def all_vectors() -> list[Path]:
    return sorted(dirs.cache().glob(f"*{_VECTORS}"))


def all_derived() -> list[Path]:
    """The files that were made with a model, for all projects."""
    return [*all_vectors(), *downloads().glob(f"*{_VOCABULARY}")]
