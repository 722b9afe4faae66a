"""The installers, and what they install as git and the agents' shells run it."""

import json

import pytest
from helpers import commit, git, run, script, snapshot, stage, write, write_memory
from wine_helpers import SCRIPTS

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
}
POWERSHELL = {
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}


@pytest.fixture
def retries(repo, store):
    commit(repo, {"src/net/retry.py": "a = 1\n"})
    write_memory(store, "retries", "Keep `src/net/retry.py` free of sleeps.", "Déjà → no sleeps")


def install(wine, repo):
    wine.lore("hooks", "install")
    # Git for Windows goes by the #! line, and Linux git by a mode that Windows does not have.
    for stage_name in ("post-checkout", "prepare-commit-msg"):
        (repo / ".git/hooks" / stage_name).chmod(0o755)


def test_git_runs_both_hooks(wine, repo, retries):
    before = snapshot(repo / ".git/hooks")
    install(wine, repo)
    assert "1 memory for My Widget" in git("switch", "-c", "retries").stderr
    stage(repo, {"src/net/retry.py": "a = 2\n"})
    assert "Déjà → no sleeps" in git("commit", "-m", "Change").stderr
    status = wine.lore("hooks", "status").stdout
    assert status.count("installed via git") == 2
    assert "Run `" not in status
    wine.lore("hooks", "uninstall")
    assert snapshot(repo / ".git/hooks") == before


def test_a_hook_in_another_language_is_kept_without_links(wine, repo):
    script(repo / ".git/hooks/post-checkout", "#!/usr/bin/env python3\nprint('the old hook')\n")
    before = snapshot(repo / ".git/hooks")
    install(wine, repo)
    assert not (repo / ".git/hooks.before-lore").exists()
    assert "the old hook" in git("switch", "-c", "other").stderr
    wine.lore("hooks", "uninstall")
    assert snapshot(repo / ".git/hooks") == before


def test_a_compiled_hook_is_not_hidden(wine, repo):
    write(repo / ".git/hooks/post-checkout.exe", "MZ")
    assert "would stop running" in wine.lore("hooks", "install", status=1).stderr
    assert not (repo / ".git/hooks/post-checkout").exists()


def in_shell(installed, repo, agent, command, event):
    if agent == "claude":
        return run("sh", "-c", command, stdin=json.dumps(event))
    drive = f"$null = New-PSDrive C FileSystem '{(repo / 'C:').resolve()}'"
    words = [installed / "powershell/bin/pwsh", "-NoProfile", "-Command", f"{drive}; {command}"]
    return run(*words, stdin=json.dumps(event), env=POWERSHELL)


@pytest.mark.parametrize("agent", FILES)
def test_an_agents_shell_runs_its_hooks(wine, installed, repo, retries, agent):
    path = write(wine.home / FILES[agent], '{\r\n  "other": 1\r\n}\r\n')
    before = path.read_bytes()
    wine.lore("connect", agent)
    connected = path.read_bytes()
    wine.lore("connect", agent)
    assert path.read_bytes() == connected
    hooks = {name: groups[0]["hooks"][0] for name, groups in json.loads(connected)["hooks"].items()}
    assert (hooks["SessionStart"].get("shell") == "powershell") == (agent == "qwen")
    name = next(name for name in hooks if "Tool" in name)
    event = {
        "hook_event_name": name,
        "session_id": "one",
        "cwd": wine.spelled(repo),
        "tool_name": "Read",
        "tool_input": {"file_path": wine.spelled(repo / "src/net/retry.py")},
    }
    done = in_shell(installed, repo, agent, hooks[name]["command"], event)
    assert "free of sleeps" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    if agent == "gemini":
        start = hooks["SessionStart"]["command"]
        assert "retries" in in_shell(installed, repo, agent, start, {"cwd": event["cwd"]}).stdout
        gone = in_shell(installed, repo, agent, start.replace("lore.exe", "gone.exe"), {})
        assert not gone.stdout + gone.stderr
    wine.lore("connect", agent, "--remove")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "prompt", [r"Fix src\net\retry.py:3", r'Fix "C:\src\My Widget\src\net\retry.py"']
)
def test_a_prompt_may_name_a_windows_path(wine, repo, retries, prompt):
    code = (
        "import os, sys; from lore_hooks.hooks.agent import evidence\n"
        "print(*map(os.path.normpath, evidence.paths_in_prose(sys.stdin.read(), os.getcwd())))"
    )
    assert wine.spelled(repo / "src/net/retry.py") in wine.python(code, stdin=prompt).stdout


@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("Bash", "cat '/c/src/My Widget/src/net/retry.py'"),
        ("PowerShell", r"Get-Content -Path .\src\net\retry.py"),
    ],
    ids=["bash", "powershell"],
)
def test_a_command_may_name_a_path_as_its_shell_does(wine, repo, retries, tool, command):
    event = {
        "hook_event_name": "PostToolUse",
        "session_id": "one",
        "cwd": wine.spelled(repo),
        "tool_name": tool,
        "tool_input": {"command": command},
    }
    done = wine.run(f"{SCRIPTS}/lore-agent-hook.exe", "--for", "claude", stdin=json.dumps(event))
    assert "retries" in done.stdout


def test_the_index_comes_although_the_input_stays_open(wine, retries):
    arguments = ["context", "--for", "codex", "--format", "hook"]
    code = (
        "import subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE)\n"
        "child.wait(60)"
    )
    assert "retries" in wine.python(code, f"{SCRIPTS}/lore.exe", *arguments).stdout


def test_the_index_is_for_the_folder_in_the_event(wine, repo, retries):
    event = json.dumps({"cwd": wine.spelled(repo)})
    done = wine.lore("context", "--for", "codex", "--format", "hook", stdin=event, cwd=wine.drive)
    assert "retries" in done.stdout


def test_a_hook_that_is_stuck_in_c_code_ends_well(wine, repo):
    code = (
        "import re; from lore_hooks.util import deadline\n"
        "with deadline.hard_limit(): re.match('(a+)+b', 'a' * 99)"
    )
    assert wine.python(code, env={"LORE_HOOK_SECONDS": "0.1"}, status=None).returncode == 0


def test_uninstall_undoes_setup(wine, repo, retries):
    for folder in (".codex", ".gemini", ".qwen", ".config/opencode"):
        (wine.home / folder).mkdir(parents=True)
    (wine.home / ".local/state/lore/history-notice").unlink()
    before = snapshot(wine.home), snapshot(repo / ".git/hooks")
    wine.lore("setup", "--yes")
    server = json.loads((wine.home / ".claude.json").read_text())["mcpServers"]["lore"]
    assert server["command"] == f"{SCRIPTS}/lore.exe"
    report = wine.lore("doctor", status=None).stdout
    assert "partly" not in report
    assert "not connected" not in report
    wine.lore("uninstall", "--purge", "--yes")
    after = snapshot(wine.home), snapshot(repo / ".git/hooks")
    for old, new in zip(before, after, strict=True):
        assert [path for path in new if new[path] != old.get(path)] == []
