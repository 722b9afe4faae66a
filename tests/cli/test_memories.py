import os
import pty
import re
import subprocess

import pytest
from helpers import BIN, lore, lore_json, names, note, run, write

from lore_hooks import __version__


@pytest.fixture
def two(store):
    head = "---\nname: {}\ndescription: {}\ntype: {}\n---\n{}\n"
    write(
        store / "z.md",
        head.format("API base URL", "Where it lives", "reference", "Here.\n\nThere."),
    )
    write(store / "auth.md", head.format("Auth flow", "How it works", "project", "Use OAuth."))


def test_text(repo, two):
    assert lore("memories").stdout == (
        f"Memories for {repo} (source: claude-code)\n\n"
        "API base URL [reference]\n  Where it lives\n  Here.\n\n  There.\n\n"
        "Auth flow [project]\n  How it works\n  Use OAuth.\n"
    )


def test_brief_and_type(two):
    lines = lore("memories", "--brief", "--type", "project").stdout.splitlines()
    assert lines[2:] == ["Auth flow [project]  How it works"]


def test_json(repo, store):
    os.utime(write(store / "bare.md", "Only a body.\n"), (0, 86400))
    assert lore_json("memories") == [
        {
            "id": "claude-code:bare",
            "project_path": str(repo),
            "source_tool": "claude-code",
            "name": "bare",
            "description": None,
            "memory_type": None,
            "content": "Only a body.",
            "file_path": str(store / "bare.md"),
            "updated_at": "1970-01-02T00:00:00Z",
            "branch": None,
        }
    ]


def test_no_memories(store):
    assert f"Looked in {store}" in lore("memories").stdout
    done = lore("memories", "-f", "json")
    assert done.stdout == "[]\n"
    assert str(store) in done.stderr


def test_missing_project():
    assert "nowhere does not exist" in lore("memories", "-p", "nowhere", status=1).stderr


@pytest.mark.parametrize("name", ["claude-code:auth", "auth", "auth.md", "Auth flow", "auth_FLOW"])
def test_show_by_any_name(two, name):
    assert lore("show", name).stdout.endswith("branch:  unknown\n\nUse OAuth.\n")


def test_show_unknown_and_ambiguous(store, two):
    assert "Nearest: claude-code:auth" in lore("show", "auht-flow", status=1).stderr
    note(store / "old", "auth")
    assert "claude-code:old/auth, claude-code:auth" in lore("show", "auth", status=1).stderr


@pytest.mark.parametrize("command", ["memories", "memories -f json", "show evil", "search evil"])
def test_control_characters_never_reach_the_terminal(store, command):
    note(store, "evil", "evil \x1b]0;title\x07 \x9b31m \u202e", description="evil \x1b[2J\r")
    assert not re.search("[\x1b\x07\x9b\r\u202e]", lore(*command.split()).stdout)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_follows_the_terminal(two, no_color, coloured):
    reader, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color}
    subprocess.run([BIN / "lore", "search", "oauth"], stdout=terminal, env=environment, check=True)
    shown = os.read(reader, 9999)
    os.close(reader)
    os.close(terminal)
    assert (b"mOAuth\x1b[0m" in shown, b"\x1b" in shown) == (coloured, coloured)


def test_config_layers(repo):
    assert lore("config", "get", "commit.show").stdout == "comments\n"
    lore("config", "set", "--global", "commit.show", "terminal")
    lore("config", "set", "commit.show", "off")
    assert "commit.show = off\n" in lore("config", "list").stdout
    lore("config", "unset", "commit.show")
    assert lore("config", "get", "commit.show").stdout == "terminal\n"


@pytest.mark.parametrize(
    "words", ["nope 1", "commit.show loud", "trusted maybe", "mcp.max_bytes 5", "sources.off vim"]
)
def test_config_refuses(repo, words):
    lore("config", "set", *words.split(), status=2)
    assert not (repo / ".git/lore/config.toml").exists()


def test_config_keeps_what_it_does_not_know(repo):
    path = write(repo / ".git/lore/config.toml", "\ufeff# mine\r\nfuture = 1\r\n")
    lore("config", "set", "trusted", "true")
    assert path.read_text() == "# mine\nfuture = 1\ntrusted = true\n"


def test_bad_settings_name_the_file_and_can_be_mended(repo):
    path = write(repo / ".git/lore/config.toml", 'trusted = "yes"')
    assert f"{path}: trusted must be true or false" in lore("memories", status=1).stderr
    lore("config", "unset", "trusted")
    assert names() == []


def test_version_and_completion(two):
    assert lore("--version").stdout == f"lore {__version__}\n"
    complete = 'eval "$(lore completion bash)"; COMP_WORDS=(lore show au) COMP_CWORD=2'
    done = run("bash", "-c", complete + '; _lore_completion lore; echo "${COMPREPLY[@]}"')
    assert done.stdout == "auth\n"
