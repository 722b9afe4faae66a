"""Several machines that sync through one bare repository."""

from contextlib import contextmanager

import pytest
from helpers import git, lore, slug, write

from lore_hooks.project import open_project
from lore_hooks.sync import destination, exchange


class Machine:
    """It has its own home folder, and a clone of the project at a path of its own."""

    def __init__(self, folder, project, remote):
        self.home = folder / "home"
        self.repo = folder / f"{folder.name}-widget"
        self.store = self.home / ".claude/projects" / slug(self.repo) / "memory"
        write(self.home / ".local/state/lore/history-notice", "")
        write(self.home / ".config/lore/config.toml", f'[sync]\nurl = "{remote}"\n')
        git("clone", project, self.repo)

    def lore(self, *arguments, **options):
        return lore(*arguments, **{"cwd": self.repo, "env": {"HOME": self.home}} | options)

    @contextmanager
    def opened(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HOME", str(self.home))
            yield open_project(self.repo)

    def sync(self, **choices):
        """In this process, which is quicker."""
        with self.opened() as project:
            remote = destination.configured_remote(project)
            with remote.locked():
                remote.fetch()
                return exchange.sync(project, remote, exchange.Choices(**choices))

    def configure(self, key, value):
        git("config", "--global", "--add", key, value, env={"HOME": self.home})

    def files(self):
        found = [path for path in self.store.rglob("*") if path.is_file()]
        return {path.relative_to(self.store).as_posix(): path.read_bytes() for path in found}

    def replace(self, name, old, new):
        path = self.store / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))


def bare(folder):
    git("init", "--bare", "--initial-branch=trunk", folder)
    return folder


def push(folder, **options):
    """Send the changes that were made by hand in a clone of the remote."""
    git("add", "-A", ":/", cwd=folder)
    git("commit", "-m", "by hand", cwd=folder, **options)
    git("push", cwd=folder)
