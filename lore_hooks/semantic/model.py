"""Download and load the embedding model, and explain what is wrong if either fails.

This module loads without the `semantic` extra, so that it can say how to install it.
"""

import os
import shlex
import sys
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lore_hooks import masking
from lore_hooks.semantic import vectors
from lore_hooks.util import files, text
from lore_hooks.util.errors import LoreError, explain

if TYPE_CHECKING:
    from lore_hooks.semantic.encoder import Encoder, Floats

# The `semantic` extra in pyproject.toml. Its packages are named one by one, because lore itself
# is not on PyPI.
REQUIREMENTS = {"numpy": "numpy>=1.26", "huggingface_hub": "huggingface-hub>=0.34"}
FILES = ("config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors")
# A model is identified by the size and the ends of each file, which are quick to read.
_SAMPLE_BYTES = 64 * 1024
# The errors that a truncated file, or one from another kind of model, can cause.
_MODEL_ERRORS = (OSError, ValueError, LookupError, TypeError, AttributeError, ImportError)


class PublishedModel(NamedTuple):
    """A model on the Hugging Face hub, pinned to one revision."""

    name: str
    revision: str
    megabytes: int

    @property
    def folder(self) -> Path:
        return vectors.downloads_folder() / self.name.rpartition("/")[2]


# The second model is less accurate and slower. It is for a mirror of the hub that lacks the first.
MODELS = (
    PublishedModel(
        "ibm-granite/granite-embedding-107m-multilingual",
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        223,
    ),
    PublishedModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        480,
    ),
)


class ModelError(LoreError):
    """The files in a model's folder cannot be loaded or run."""

    def __init__(self, folder: Path, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, OSError):
            cause = explain(error)
        elif isinstance(error, KeyError):
            cause = f"{error} is missing"
        problem = f"the model in {folder} cannot be used ({text.clip(cause, 200)})"
        super().__init__(f"{problem}. `lore semantic enable`, without --model, fetches one.")


class NotServedError(LoreError):
    """The hub answered, but does not give out this model."""


class Model:
    """A model in a folder. Its weights are loaded only once in each process."""

    def __init__(self, folder: Path) -> None:
        require_extra()
        self.folder = folder
        try:
            self.id = text.digest(b"".join(_sample(folder / name) for name in FILES))
            self._encoder = _load_encoder(folder, self.id)
        except _MODEL_ERRORS as error:
            raise ModelError(folder, error) from None

    def check(self) -> None:
        """Embed a test text, because some faults show only when the model runs."""
        self.embed("a test")

    def embed(self, words: str) -> "Floats":
        """Return the text's vector, or raise `ModelError`."""
        try:
            return self._encoder.embed(words)
        except _MODEL_ERRORS as error:
            raise ModelError(self.folder, error) from None


def require_extra() -> None:
    """Raise an error with the install command unless the `semantic` extra is installed."""
    if not all(find_spec(module) for module in REQUIREMENTS):
        command = shlex.join([*_installer(), *REQUIREMENTS.values()])
        raise LoreError(f"search by meaning needs the `semantic` extra. Install it with: {command}")


def download(model: PublishedModel) -> None:
    """Download a model's files from the hub. Only `lore semantic enable` calls this."""
    from huggingface_hub import hf_hub_download

    files.make_folder(vectors.downloads_folder().parent, 0o700)
    # If every file is there, the model is damaged and is fetched afresh. Otherwise an interrupted
    # download is resumed.
    is_damaged = all((model.folder / name).exists() for name in FILES)
    for name in FILES:
        try:
            hf_hub_download(
                model.name,
                name,
                revision=model.revision,
                local_dir=model.folder,
                force_download=is_damaged,
                # The models are public. By default the user's token would go to the hub or mirror.
                token=False,
            )
        except Exception as error:  # Its errors come from several libraries.
            raise _download_error(model, error) from None


def _installer() -> list[str]:
    """Return the start of the command that installs a package into lore's environment."""
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return ["pipx", "inject", os.path.basename(sys.prefix)]
    # An environment that uv made has no pip.
    if not find_spec("pip"):
        return ["uv", "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]


def _sample(path: Path) -> bytes:
    """Return a file's size and both of its ends, which are enough to identify it."""
    if not path.is_file():
        raise ValueError(f"it has no {path.name}, and needs {', '.join(FILES)}")
    size = os.path.getsize(path)
    with open(path, "rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(max(size - _SAMPLE_BYTES, 0))
        return b"%d %b %b" % (size, start, file.read())


@lru_cache(maxsize=1)
def _load_encoder(folder: Path, model_id: str) -> "Encoder":
    # On matrices this small, more threads lose more time in waiting than they gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from lore_hooks.semantic.encoder import Encoder

    return Encoder(folder, vectors.vocabulary_path(model_id))


def _download_error(model: PublishedModel, error: BaseException) -> LoreError:
    """Return the error to report for a failed download, with any secret in it masked."""
    first = error.__cause__ or error
    cause = text.clip(text.one_line(masking.mask(str(first))), 300)
    message = f"{model.name} could not be downloaded: {cause}"
    # The hub answers an anonymous request for a model that it lacks with 401.
    for one in (error, first):
        response = getattr(one, "response", None)
        if getattr(response, "status_code", None) in (401, 403, 404):
            return NotServedError(message)
    return LoreError(f"{message}. Try again, or name a folder that holds it with --model.")
