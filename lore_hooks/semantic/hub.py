"""Fetch a model from the Hugging Face hub. Only `lore semantic enable` comes here."""

from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.semantic import location
from lore_hooks.semantic.model import FILES
from lore_hooks.util import files, text
from lore_hooks.util.errors import LoreError


class Published(NamedTuple):
    name: str
    revision: str
    megabytes: int

    @property
    def folder(self) -> Path:
        return location.downloads() / self.name.rpartition("/")[2]


# The second finds less and is slower. It is for a mirror of the hub that lacks the first.
MODELS = (
    Published(
        "ibm-granite/granite-embedding-107m-multilingual",
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        223,
    ),
    Published(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        480,
    ),
)


class NotServedError(LoreError):
    """The hub answered, but does not give out this model."""


def download(model: Published) -> None:
    from huggingface_hub import hf_hub_download

    files.make_folder(location.downloads().parent, 0o700)
    # Whole files that do not work are damaged. A download that was cut short is resumed.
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
            raise _failure(model, error) from None


def _failure(model: Published, error: BaseException) -> LoreError:
    first = error.__cause__ or error
    cause = text.clip(text.one_line(masking.mask(str(first))), 300)
    message = f"{model.name} could not be downloaded: {cause}"
    # The hub answers an anonymous request for a model that it lacks with 401.
    for one in (error, first):
        response = getattr(one, "response", None)
        if getattr(response, "status_code", None) in (401, 403, 404):
            return NotServedError(message)
    return LoreError(f"{message}. Try again, or name a folder that holds it with --model.")
