"""What the tests of git's data share."""

import os
import shutil

from helpers import git, script

from lore_hooks.git.layout import find_layout


def layout():
    return find_layout(os.getcwd())


def object_id(name):
    return git("rev-parse", name).stdout.strip()


def gits_paths(*arguments):
    output = git("diff", "--name-only", "--no-renames", "-z", *arguments).stdout
    return sorted(set(filter(None, output.split("\0"))))


def fake_git(folder, lines):
    """Return a PATH whose `git` runs these shell lines and then the real one."""
    script(folder / "fake/git", f'#!/bin/sh\n{lines}\nexec {shutil.which("git")} "$@"\n')
    return f"{folder / 'fake'}:{os.environ['PATH']}"
