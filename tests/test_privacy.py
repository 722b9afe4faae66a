"""docs/reference/privacy.md names exactly the commands that print memories unmasked."""

import json
import os
import re
import shlex

import pytest
from agent_hook_helpers import read
from helpers import CHECKOUT, TOKEN, git, lore, store_of, write
from terminal import lore_in_terminal
from test_docs import commands

from lore_hooks.cli.main import lore as group

IN_NAME = "ghp_" + "z9Y8x7W6v5" * 4
NAME = f"key-{IN_NAME}"
# The arguments to try with each command. Any other is run without arguments.
USES = {
    "setup": ["--dry-run", "--yes"],
    "doctor": ["", "--all", "--format json", "--fix --dry-run", "--fix --yes"],
    "uninstall": ["--purge --dry-run", "--purge --yes"],
    "search": ["deploy"],
    "show": ["deploy", "key"],
    "relevant": ["a.py", "a.py --format json"],
    "remember": ["deploy 'A new text.' -d New", f"{NAME} 'A new text.' -d New"],
    "edit": ["deploy --from ../new.md", f"{NAME} --from ../new.md"],
    "forget": ["deploy", f"{NAME} --purge"],
    "log": ["", "--format json"],
    "diff": ["deploy", NAME],
    "restore": ["deploy", NAME, "--deleted --dry-run", "--deleted"],
    "adopt": ["{orphan} --dry-run", "{orphan}"],
    "link": ["", "../team --remove", "../team"],
    "share": ["deploy --to team", f"{NAME} --to team"],
    "sync": ["--dry-run", ""],
    "sync init": ["../remote.git"],
    "cues": ["", "--missing", "--format json"],
    "cues import": ["../cues.json"],
    "cues write": ["-- true"],
    "mute": [NAME, ""],
    "connect": ["", "claude --dry-run"],
    "semantic enable": ["--model ../team"],
    "config get": ["secrets.mask"],
    "config set": ["agents.remind true"],
    "config unset": ["agents.remind"],
    "completion": ["bash"],
    "context": ["", "--format hook"],
}
# They report a problem, refuse a secret, or need a model.
MAY_FAIL = ["lore doctor", "lore share", "lore sync", "lore cues write", "lore semantic enable"]


def save(store, version):
    for name in ("deploy", NAME):
        fields = f"name: {name}\ndescription: Deploy plan with {TOKEN}\npaths: [a.py]\n"
        path = write(store / f"{name}.md", f"---\n{fields}---\n{TOKEN} {version} in src/gone.py\n")
        os.utime(path, (version, version))
    write(store / "MEMORY.md", f"- [Deploy](deploy.md) — {TOKEN}\n- [Gone](gone.md) — {TOKEN}\n")


def documented(label):
    page = (CHECKOUT / "docs/reference/privacy.md").read_text()
    return re.findall(r"`(lore [a-z ]+)`", re.search(rf"(?m)^\| {label}.*", page)[0])


@pytest.mark.parametrize("command", [name for name, _ in commands(group, "lore")])
def test_what_a_command_prints(store, tmp_path, command):
    orphan = store_of(tmp_path / "gone")
    save(orphan, 3)
    write(tmp_path / "team/style.md", f"Deploy with {TOKEN}\n")
    write(tmp_path / "new.md", "---\nname: new\ndescription: New\n---\nA new text.\n")
    row = {"name": NAME, "scope": "specific", "paths": ["a.py"], "words": [], "tasks": []}
    write(tmp_path / "cues.json", json.dumps(row))
    save(store, 1)
    write(store / "deleted.md", f"Deploy with {TOKEN}\n")
    lore("link", "../team")
    lore("list")
    (store / "deleted.md").unlink()
    save(store, 2)
    assert read("a.py")
    words = command.split()[1:]
    if words[0] == "sync":
        git("init", "--bare", tmp_path / "remote.git")
        lore("sync", "init", tmp_path / "remote.git")

    printed = ""
    for use in USES.get(" ".join(words), [""]):
        arguments = shlex.split(use.format(orphan=orphan))
        done = lore(*words, *arguments, env={"EDITOR": "true"}, status=None)
        assert done.returncode == 0 or (done.returncode == 1 and command in MAY_FAIL), done.stderr
        printed += done.stdout + done.stderr
    if command == "lore review":
        printed += lore_in_terminal("review", columns=200, answers=[("[q]uit? ", "q\n")]).text

    prints_text = TOKEN in printed
    assert prints_text == (command in documented("Text"))
    assert (IN_NAME in printed and not prints_text) == (command in documented("Only ids"))
