"""lore semantic."""

import os
from pathlib import Path

import click

from lore_hooks import recall
from lore_hooks.cli import options, output
from lore_hooks.cli.embedding import embed_all
from lore_hooks.installers import settings_file
from lore_hooks.project import Project
from lore_hooks.semantic import extra, hub, location, vectors
from lore_hooks.semantic.model import Model, ModelError
from lore_hooks.semantic.similarity import Embedded
from lore_hooks.state import settings
from lore_hooks.util import text


@click.group()
def semantic() -> None:
    """Search by meaning too, in any language.

    \b
    lore semantic enable
    lore search warum ist der Build so langsam
    """


@semantic.command()
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Use the model in this folder, and download nothing.",
)
@options.project
def enable(model: Path | None, path: str | None) -> None:
    """Fetch the model, turn it on for all projects, and embed this project's notes."""
    extra.require()
    project = options.opened(path)
    folder = os.path.abspath(model or _model_in_use(project) or _download())
    Model(Path(folder)).check()
    _unset_here(project)
    settings_file.put(settings.user_file(), location.SETTING, folder)
    count = text.count(embed_all(project, Path(folder)), "note")
    output.say(f"Search by meaning is on, with {count} of {project.layout.root} embedded.")


def _model_in_use(project: Project) -> Path | None:
    folder = location.model_folder(project)
    if folder and _works(folder):
        return folder
    return None


def _works(folder: Path) -> bool:
    try:
        Model(folder).check()
    except ModelError:
        return False
    return True


def _download() -> Path:
    for model in hub.MODELS:
        if _works(model.folder):
            return model.folder
    first, second = hub.MODELS
    try:
        return _fetch(first)
    except hub.NotServedError as error:
        output.warn([str(error)])
    return _fetch(second)


def _fetch(model: hub.Published) -> Path:
    output.say(
        f"Downloading {model.name} ({model.megabytes} MB) from the Hugging Face hub",
        f"to {model.folder}",
    )
    hub.download(model)
    return model.folder


def _unset_here(project: Project) -> None:
    """The repository's own setting would override the user's."""
    if project.layout.common_dir:
        file = settings.repository_file(project.layout.common_dir)
        if location.SETTING in settings.read(file):
            settings_file.put(file, location.SETTING, None)


@semantic.command()
@options.project
def disable(path: str | None) -> None:
    """Search by words alone in all projects, and delete the vectors."""
    _unset_here(options.opened(path))
    if location.SETTING in settings.read(settings.user_file()):
        settings_file.put(settings.user_file(), location.SETTING, None)
    for file in location.all_derived():
        vectors.discard(file)
    output.say("Search by meaning is off, and the vectors are deleted.")
    if any(model.folder.exists() for model in hub.MODELS):
        output.say(f"The model stays in {location.downloads()}, which you can delete.")


@semantic.command()
@options.project
def status(path: str | None) -> None:
    """Say whether it is on, with which model, and how many notes are embedded."""
    project = options.opened(path)
    folder = location.model_folder(project)
    if not folder:
        output.say("Search by meaning is off. `lore semantic enable` turns it on.")
        return
    Model(folder).check()
    embedded = Embedded(project, folder, recall.memories(project))
    done = embedded.total - len(embedded.waiting)
    output.say(
        "Search by meaning is on.",
        f"  model:    {folder}",
        f"  embedded: {done} of {text.count(embedded.total, 'note')}",
    )
