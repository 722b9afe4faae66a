"""Follow each guide in a terminal, and compare what happens with what the page shows.

| In a page        | Means                                                               |
|------------------|---------------------------------------------------------------------|
| `console` block  | commands and their output; `NAME$` is a prompt on another machine   |
| `markdown` block | what the reader saves in the editor that the next command opens     |
| `text` block     | what an agent's model is given; the guide's test sends the event    |
| `sh` block       | commands that install lore or need a real model, which are not run  |
| `…`              | omitted lines if it is alone on its line, or else a part of a line  |

Any date or time matches any other. A block inside an HTML comment does what an agent would have
done meanwhile.
"""

import json
import os
import re
import shlex
import shutil
import time
from pathlib import Path

import click
import pytest
from helpers import (
    BIN,
    CHECKOUT,
    commit,
    git,
    lore,
    new_repository,
    run,
    store_of,
    transcript,
    write,
    write_memory,
)
from terminal import in_terminal

from lore_hooks.cli import main

GUIDES = CHECKOUT / "docs/guides"
TROUBLESHOOTING = CHECKOUT / "docs/troubleshooting.md"
SOURCES = ["src/auth/cookies.py", "src/auth/token.py", "src/cart.js", "src/db.py"]
MEMORIES = {
    "cookie-flags": (
        "feedback",
        "SameSite must stay Lax",
        "Strict in src/auth/cookies.py broke the OAuth redirect.",
    ),
    "login-form": (
        "project",
        "The new login form is half done",
        "The form posts and validates. Next step: show the lockout message.",
    ),
    "no-dialogs": (
        "feedback",
        "Never use the browser's dialogs",
        "They block the page. Use the Dialog component.",
    ),
    "staging-db": ("reference", "Staging is on port 5544", "Connect through the VPN."),
    "token-refresh": (
        "project",
        "Retry once on 401, then sign out",
        "The retry is in src/auth/token.py. A second one locks the account.",
    ),
}


@pytest.fixture(autouse=True)
def widget(home, monkeypatch):
    """The guides' repository, about which Claude Code saved five memories three days ago."""
    folder = home / "widget"
    git("init", folder)
    commit(folder, dict.fromkeys(SOURCES, "\n"))
    git("switch", "-c", "feat/login", cwd=folder)
    commit(folder, {"src/auth/cookies.py": 'SAMESITE = "Lax"\n'})
    git("switch", "main", cwd=folder)
    store, saved = store_of(folder), time.time() - 3.5 * 86400
    for name, (kind, description, body) in MEMORIES.items():
        session = "login" if name == "login-form" else None
        os.utime(write_memory(store, name, body, description, kind, session), (saved, saved))
    index = "".join(f"- [{name}]({name}.md) — {row[1]}\n" for name, row in MEMORIES.items())
    os.utime(write(store / "MEMORY.md", index), (saved, saved))
    transcript(folder, "login", store / "login-form.md", branch="feat/login")
    monkeypatch.chdir(folder)
    return folder


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text())


def first_block(page, language):
    return next(block for name, block in blocks(page) if name == language)


def follow(page, *for_the_model):
    """Run the page's blocks in order. Each `text` block takes one function that gives its text."""
    home = Path(os.environ["HOME"])
    for_the_model = list(for_the_model)
    for language, block in blocks(page):
        if language == "markdown":
            write(home.parent / "edited", block)
        elif language == "text":
            compare(for_the_model.pop(0)(), block, "What the model gets")
        elif language == "console":
            _, *parts = re.split(r"(?m)^(\w*)\$ (.*)\n", block)
            for machine, command, shown in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                compare(type_in(home.with_name(machine or "home"), command, shown), shown, command)
    assert not for_the_model


def type_in(home, command, shown):
    """Run a command in that home's `widget`, answer as the page does, and return the screen."""
    places = {"/home/you": str(home), "/mnt/backup": str(home.with_name("backup"))}
    places["-home-you"] = store_of(home).parent.name
    for on_the_page, real in places.items():
        command = command.replace(on_the_page, real)
    answers = re.findall(r"(?mi)(\[y/n\]:) ?(\w*)$", shown)
    screen = in_terminal(
        *("sh", "-c", f"cd ~/widget\n{command}"),
        # Wide, so that the length of the temporary paths does not decide where lines wrap.
        columns=500,
        rows=500,
        answers=[(prompt + " ", answer + "\n") for prompt, answer in answers],
        env={"HOME": home, "EDITOR": f"cp {home.with_name('edited')}"},
        status=None,
    ).text
    # A slow command shows its progress, and then writes over it.
    screen = re.sub(r".*\r", "", screen)
    for on_the_page, real in places.items():
        screen = screen.replace(real, on_the_page)
    return screen


def compare(actual, shown, command):
    def lines(text):
        text = re.sub(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", "DATE", text)
        return [line.rstrip() + "\n" for line in text.rstrip().splitlines()]

    pattern = "".join(
        r"(?:.*\n)+" if line == "…\n" else re.escape(line).replace("…", ".+")
        for line in lines(shown)
    )
    assert re.fullmatch(pattern, "".join(lines(actual))), f"{command}\n{actual}\nis not\n{shown}"


def codex_hook(event, tool, command):
    """Return what lore's hook gives Codex's model for a call of a tool."""
    fields = {"hook_event_name": event, "session_id": "one", "cwd": os.getcwd()}
    fields |= {"tool_name": tool, "tool_input": {"command": command}}
    done = run(BIN / "lore-agent-hook", "--for", "codex", stdin=json.dumps(fields))
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    return answer.get("additionalContext") or answer["permissionDecisionReason"]


def another_machine(home, name):
    """Give the prompt `NAME$` a home folder with a clone of the repository, and nothing else."""
    git("clone", home / "widget", home.with_name(name) / "widget")
    shutil.copy(home / ".gitconfig", home.with_name(name))
    return home.with_name(name) / "widget"


def test_getting_started(home):
    (home / ".codex").mkdir()
    follow(GUIDES / "getting-started.md")


def test_switching_agents(home, told):
    (home / ".codex").mkdir()
    git("switch", "feat/login")
    page = GUIDES / "switching-agents.md"
    follow(page, lambda: codex_hook("PostToolUse", "Bash", "cat src/auth/token.py"))


def test_enforcing_corrections(told):
    for _ in range(11):
        git("commit", "--allow-empty", "-m", "Earlier work")
    lore("hooks", "install")
    patch = '*** Begin Patch\n*** Add File: src/save.js\n+alert("Saved");\n*** End Patch\n'
    page = GUIDES / "enforcing-corrections.md"
    follow(page, lambda: codex_hook("PreToolUse", "apply_patch", patch))


def test_working_as_a_team(home, told, widget, tmp_path):
    page = GUIDES / "working-as-a-team.md"
    with_rule = first_block(GUIDES / "enforcing-corrections.md", "markdown")
    write(store_of(widget) / "no-dialogs.md", with_rule)
    another_machine(home, "sam")
    # The hooks run the lore that is on PATH. test_team_check.py has pre-commit install it.
    manifest = (CHECKOUT / ".pre-commit-hooks.yaml").read_text()
    source = new_repository(tmp_path / "lore")
    commit(source, {".pre-commit-hooks.yaml": manifest.replace(": python", ": system")})
    git("tag", "v1.0", cwd=source)
    config = first_block(page, "yaml").replace("GIT_URL_OF_THIS_REPOSITORY", str(source))
    write(widget / ".pre-commit-config.yaml", config.replace("TAG_OR_COMMIT", "v1.0"))
    follow(page)


def test_several_machines(home, told):
    for clone in (home / "widget", another_machine(home, "laptop")):
        git("config", "remote.origin.url", "git@example.com:acme/widget.git", cwd=clone)
    follow(GUIDES / "several-machines.md")


def test_getting_a_memory_back(told):
    follow(GUIDES / "getting-a-memory-back.md")


def test_troubleshooting(told):
    follow(TROUBLESHOOTING)


@pytest.mark.parametrize(
    "page", [*sorted(GUIDES.glob("*.md")), TROUBLESHOOTING], ids=lambda p: p.stem
)
def test_commands_that_are_not_run_are_valid(page):
    """Those in the prose, and those that need a model, at least name real commands and options."""
    for line in re.findall(r"(?m)(?:`|^```sh\n)lore ([^`\n]+)", page.read_text()):
        words = shlex.split(line.partition(" -- ")[0])
        command = main.lore
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        options = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= options, line
