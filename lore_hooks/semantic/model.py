"""Load a model, once for each process, and say what is wrong if that fails."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from lore_hooks.semantic import extra, location
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError, explain

if TYPE_CHECKING:
    from lore_hooks.semantic.encoder import Encoder
    from lore_hooks.semantic.weights import Floats

FILES = ("config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors")
# A model is told from others by the size and the ends of each file, which is quick to read.
_SAMPLE_BYTES = 64 * 1024
# What a file that is cut short, or that belongs to another kind of model, can cause.
_FAULTS = (OSError, ValueError, LookupError, TypeError, AttributeError, ImportError)


class ModelError(LoreError):
    def __init__(self, folder: Path, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, OSError):
            cause = explain(error)
        elif isinstance(error, KeyError):
            cause = f"{error} is missing"
        problem = f"the model in {folder} cannot be used ({text.clip(cause, 200)})"
        super().__init__(f"{problem}. `lore semantic enable`, without --model, fetches one.")


class Model:
    def __init__(self, folder: Path) -> None:
        extra.require()
        self.folder = folder
        try:
            self.id = text.digest(b"".join(_sample(folder / name) for name in FILES))
            self._encoder = _encoder(folder, self.id)
        except _FAULTS as error:
            raise ModelError(folder, error) from None

    def check(self) -> None:
        """Some faults show only when it runs."""
        self.embed("a test")

    def embed(self, words: str) -> "Floats":
        try:
            return self._encoder.embed(words)
        except _FAULTS as error:
            raise ModelError(self.folder, error) from None


def _sample(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(f"it has no {path.name}, and needs {', '.join(FILES)}")
    size = os.path.getsize(path)
    with open(path, "rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(max(size - _SAMPLE_BYTES, 0))
        return b"%d %b %b" % (size, start, file.read())


@lru_cache(maxsize=1)
def _encoder(folder: Path, model_id: str) -> "Encoder":
    # On matrices this small, more threads lose more time in waiting than they gain.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from lore_hooks.semantic.encoder import Encoder

    return Encoder(folder, location.vocabulary(model_id))
