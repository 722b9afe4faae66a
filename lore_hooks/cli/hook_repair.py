"""What installing the git hooks again would change, learnt by doing it to a copy."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from lore_hooks import masking
from lore_hooks.git.layout import Layout
from lore_hooks.installers import git_hooks
from lore_hooks.util import diffs, encoding, files
from lore_hooks.util.errors import LoreError


class Hook(NamedTuple):
    data: bytes = b""
    is_executable: bool = False


class Repair(NamedTuple):
    folder: Path
    before: dict[str, Hook]
    after: dict[str, Hook]

    def diff(self) -> list[str]:
        lines = []
        for name, new in sorted(self.after.items()):
            old = self.before.get(name, Hook())
            sides = [masking.mask(encoding.readable(hook.data)) for hook in (old, new)]
            lines += diffs.unified(sides[0], sides[1], str(self.folder / name))
            if new.is_executable and not old.is_executable:
                lines.append(f"{self.folder / name} becomes executable")
        return lines

    def check(self) -> None:
        if _hooks(self.folder) != self.before:
            raise LoreError(
                f"nothing was changed: a hook in {self.folder} changed after it was shown. "
                "Run this again."
            )


def plan(layout: Layout) -> Repair:
    folder = git_hooks.own_folder(layout)
    before = _hooks(folder)
    with tempfile.TemporaryDirectory(prefix="lore-") as name:
        top = os.path.realpath(name)
        trial = Layout(top, top, top, layout.how, common_dir=os.path.join(top, ".git"))
        copy = git_hooks.own_folder(trial)
        copy.mkdir(parents=True)
        for hook in before:
            shutil.copy(folder / hook, copy / hook)
        git_hooks.install(trial)
        return Repair(folder, before, _hooks(copy))


def _hooks(folder: Path) -> dict[str, Hook]:
    found = {}
    for stage in git_hooks.STAGES:
        for path in filter(Path.is_file, folder.glob(f"{stage}*")):
            found[path.name] = Hook(files.read(path, files.ANY_SIZE), os.access(path, os.X_OK))
    return found
