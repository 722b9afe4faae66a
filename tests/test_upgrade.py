"""What a released lore set up and stored, today's lore uses and removes.

Only the command line is used, so that modules may move. Never change the releases' commits.
"""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig

import anyio
import pytest
import tomli
from helpers import (
    CHECKOUT,
    call,
    git,
    new_repository,
    run,
    script,
    slug,
    stage,
    transcript,
    write,
    write_memory,
)
from mcp import Client, StdioServerParameters

FIRST_RELEASE = "d3c33d5"
SECOND_RELEASE = "b2940d3"
LONG_AGO = 1_700_000_000
AGENTS = ["codex", "claude", "gemini", "qwen", "opencode", "pi"]
USERS_FILES = {
    ".codex/config.toml": '# Mine.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"\n',
    ".claude.json": '{\n  "numStartups": 3\n}\n',
    ".claude/settings.json": '{\n    "model": "x"\n}',
    ".gemini/settings.json": '{\n  // Mine.\n  "mcpServers": {"other": {"command": "other"}}\n}\n',
    ".qwen/settings.json": '{\r\n\t"theme": "dark"\r\n}\r\n',
    ".config/opencode/opencode.json": '{\n  "theme": "dark"\n}\n',
}
AGENT_PLACES = [".codex", ".claude.json", ".claude", ".gemini", ".qwen", ".config/opencode", ".pi"]
USERS_HOOK = f"#!{sys.executable}\nprint('my own hook ran')\n"


class Installation:
    """A virtual environment that holds only lore, and borrows this one's libraries."""

    def __init__(self, folder, pip_environment):
        self.folder = folder
        self.pip_environment = pip_environment
        run(sys.executable, "-m", "venv", "--without-pip", folder)

    def install(self, source):
        (packages,) = self.folder.glob("lib/*/site-packages")
        borrowed = packages / "borrowed.pth"
        borrowed.unlink(missing_ok=True)  # pip must not see this environment's own lore.
        pip = [sys.executable, "-m", "pip", "--python", self.folder / "bin/python"]
        run(*pip, "install", "--no-deps", "--force-reinstall", source, env=self.pip_environment)
        borrowed.write_text(sysconfig.get_path("purelib") + "\n")

    def lore(self, *arguments):
        return run(self.folder / "bin/lore", *arguments).stdout


def source_of(release, folder):
    # The checkout may belong to another user, as in a container.
    in_checkout = ["-c", "safe.directory=*", "-C", CHECKOUT]
    archive = folder / f"{release}.tar.gz"
    done = git(*in_checkout, "archive", "--prefix=old/", "-o", archive, release, status=None)
    if done.returncode:
        pytest.skip(f"this checkout lacks commit {release}")
    return archive


def users_files(home, repo):
    """The bytes and mode of each file among the agents' settings and git's hooks."""
    places = [home / name for name in AGENT_PLACES] + list(repo.glob(".git/hooks*"))
    found = {}
    for place in places:
        for path in [place, *place.rglob("*")]:
            if path.is_file() and not path.is_relative_to(home / ".claude/projects"):
                found[path] = (path.read_bytes(), path.lstat().st_mode)
    return found


def branches(lore):
    memories = json.loads(lore("memories", "--format", "json"))
    return {memory["name"]: memory.get("branch") for memory in memories}


def set_up(lore, repo, store):
    """Returns the path of the saved copy, and the bytes of the memory that it holds."""
    lore("hooks", "install")
    for agent in AGENTS:
        lore("connect", agent)
    lore("config", "set", "--global", "mcp.max_bytes", "5000")
    lore("config", "set", "commit.show", "terminal")

    git("switch", "-c", "feature")
    lore("remember", "by-command", "-d", "Saved by a command", "A fact.")
    path = write_memory(store, "by-agent", "Mind src/auth/token.py.", session="s1")
    record = transcript(repo, "s1", path, branch="feature")
    assert branches(lore) == {"by-agent": "feature", "by-command": "feature"}
    record.unlink()
    git("switch", "main")

    lore("remember", "forgotten", "-d", "Deleted by the old lore", "Bring me back.")
    saved = (store / "forgotten.md").read_bytes()
    undo = lore("forget", "forgotten").partition("lore restore ")[2]
    return shlex.split(undo)[0], saved


def check_git_hooks(repo):
    # On a busy machine a hook may reach its time limit, and the next run carries on.
    for _ in range(20):
        shown = git("switch", "feature").stderr
        assert "my own hook ran" in shown
        if "by-agent" in shown:
            break
    assert re.search(r"saved on feature +by-agent", shown)
    assert re.search(r"saved on feature +by-command", shown)
    for attempt in range(20):
        stage(repo, {"src/auth/token.py": f"x = {attempt}\n"})
        shown = git("commit", "-m", "change").stderr
        if "by-agent" in shown:
            break
    assert "by-agent" in shown


def read_json(path):
    return json.loads(re.sub(r"(?m)^ *//.*", "", path.read_text()))


def server_commands(home):
    codex = tomli.loads((home / ".codex/config.toml").read_text())
    entries = [codex["mcp_servers"]["lore"]]
    for name in (
        ".claude.json",
        ".gemini/settings.json",
        ".qwen/settings.json",
        ".pi/agent/mcp.json",
    ):
        entries.append(read_json(home / name)["mcpServers"]["lore"])
    commands = {(entry["command"], *entry["args"]) for entry in entries}
    opencode = read_json(home / ".config/opencode/opencode.json")
    commands.add(tuple(opencode["mcp"]["lore"]["command"]))
    return commands


async def served_names(command):
    parameters = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with Client(parameters) as client:
        result = await call(client, "memory_list")
    return {memory["name"] for memory in result["memories"]}


def check_agents(home, repo):
    for command in server_commands(home):
        assert "by-agent" in anyio.run(served_names, command)
    event = json.dumps({"cwd": str(repo), "hook_event_name": "SessionStart"})
    for name in (".codex/hooks", ".claude/settings", ".gemini/settings", ".qwen/settings"):
        (group,) = read_json(home / f"{name}.json")["hooks"]["SessionStart"]
        answer = run("sh", "-c", group["hooks"][0]["command"], stdin=event, cwd=home).stdout
        context = json.loads(answer)["hookSpecificOutput"]["additionalContext"]
        # Claude Code loads its own store, so it hears only of the other agent's.
        expected = "by-agent"
        if "claude" in name:
            expected = "from-qwen"
        assert expected in context, name
    for name in (".config/opencode/plugins/lore.js", ".pi/agent/extensions/lore.js"):
        command = re.search(r"\.\.\.args\] = (\[.*?\]);", (home / name).read_text(), re.DOTALL)[1]
        assert "by-agent" in run(*json.loads(command)).stdout


def statuses(lore):
    lines = [line.split(maxsplit=1) for line in lore("connect").splitlines()]
    return {words[0]: words[1] for words in lines if words and words[0] in AGENTS}


@pytest.mark.skipif(sys.version_info < (3, 11), reason="the first release needs Python 3.11")
def test_todays_lore_uses_and_removes_what_the_first_set_up(published, home, repo, store, tmp_path):
    _, todays_wheel, pip_environment = published
    for name, text in USERS_FILES.items():
        write(home / name, text)
    script(repo / ".git/hooks/post-checkout", USERS_HOOK)
    before = users_files(home, repo)

    installation = Installation(tmp_path / "venv", pip_environment)
    lore = installation.lore
    installation.install(source_of(FIRST_RELEASE, tmp_path))
    defaults = {key: lore("config", "get", key) for key in ("mcp.max_bytes", "commit.show")}
    copy, saved = set_up(lore, repo, store)
    installed = users_files(home, repo)

    installation.install(todays_wheel)
    assert lore("config", "get", "mcp.max_bytes") == "5000\n"
    assert lore("config", "get", "commit.show") == "terminal\n"
    assert branches(lore) == {"by-agent": "feature", "by-command": "feature"}
    check_git_hooks(repo)
    qwen_store = home / ".qwen/projects" / store.parent.name / "memory"
    qwen_note = write_memory(qwen_store, "from-qwen")
    check_agents(home, repo)
    qwen_note.unlink()
    found = statuses(lore)
    for agent in AGENTS:
        assert found[agent].startswith("connected, without reminders"), f"{agent}: {found[agent]}"
    lore("restore", copy)
    assert (store / "forgotten.md").read_bytes() == saved
    assert "(forgotten.md)" in (store / "MEMORY.md").read_text()
    assert users_files(home, repo) == installed

    # The old set-up can be removed as it is, and also once it has been brought up to date.
    for agent in AGENTS:
        lore("connect", agent, "--remove")
    for name, text in USERS_FILES.items():
        assert (home / name).read_bytes() == text.encode()
    for path, (content, _) in installed.items():
        if path.is_relative_to(home):
            write(path, content)
    for agent in AGENTS:
        lore("connect", agent)
    assert statuses(lore) == dict.fromkeys(AGENTS, "connected")
    write_memory(qwen_store, "from-qwen")
    check_agents(home, repo)
    qwen_note.unlink()

    lore("hooks", "uninstall")
    for agent in AGENTS:
        lore("connect", agent, "--remove")
    assert users_files(home, repo) == before
    assert not (repo / ".git/hooks.before-lore").exists()
    lore("config", "unset", "--global", "mcp.max_bytes")
    lore("config", "unset", "commit.show")
    assert {key: lore("config", "get", key) for key in defaults} == defaults
    for name in ("by-agent", "by-command", "forgotten"):
        lore("forget", name)
    assert branches(lore) == {}


class Machine:
    """A home folder, a clone of the project and an installation of lore."""

    def __init__(self, installation, home, repo):
        self.installation = installation
        self.home = home
        self.repo = repo
        self.store = home / ".claude/projects" / slug(repo) / "memory"

    def lore(self, *arguments, cwd=None, stdin=""):
        """Any warning fails the test, because it would mean that something was left out."""
        program = self.installation.folder / "bin/lore"
        done = run(program, *arguments, cwd=cwd or self.repo, env={"HOME": self.home}, stdin=stdin)
        assert "lore: warning" not in done.stderr, done.stderr
        return done.stdout

    def json(self, *arguments):
        return json.loads(self.lore(*arguments, "--format", "json"))

    def reminders(self, path):
        return [memory["name"] for memory in self.json("relevant", path)]

    def add_cues(self, name, path):
        cues = {"scope": "specific", "paths": [path], "words": ["needle"], "tasks": ["find it"]}
        self.lore("cues", "import", "-", stdin=json.dumps({"name": name} | cues))

    def files(self):
        return {path.name: path.read_bytes() for path in self.store.iterdir()}


def store_history(machine):
    """Returns the bytes of the three versions of `staging`, and of the forgotten `retired`."""
    versions = []
    for port in (1111, 2222, 3333):
        machine.lore("remember", "staging", "-d", "Where staging is", f"Port {port}, café.")
        versions.append(machine.files()["staging.md"])
    machine.lore("remember", "retired", "-d", "No longer true", "Bring me back.")
    retired = machine.files()["retired.md"]
    machine.lore("forget", "retired")
    return versions, retired


def store_cues_and_a_mute(machine):
    machine.lore("remember", "rounding", "-d", "Round half to even", "The auditors ask for it.")
    machine.lore("remember", "noisy", "-d", "A rule", "--path", "db/**", "Never edit one.")
    assert machine.reminders("src/billing/invoice.py") == []
    assert machine.reminders("db/schema.sql") == ["noisy"]
    machine.add_cues("rounding", "src/billing/**")
    machine.lore("mute", "noisy")


def store_links_and_a_project(machine, folder):
    """Returns a project that only lore's own list knows, because its store is in the tree."""
    library = new_repository(folder / "library")
    machine.lore("remember", "from-library", "-d", "Linked", "Mind vendor/api.py.", cwd=library)
    machine.lore("link", library)
    write_memory(folder / "handbook", "from-handbook", "Say please.")
    machine.lore("link", "--global", folder / "handbook")

    listed = new_repository(folder / "listed")
    write(listed / ".serena/memories/layout.md", "The zeppelin is moored outside.\n")
    machine.lore("config", "set", "trusted", "true", cwd=listed)
    machine.lore("list", cwd=listed)
    return listed


def stored(machine):
    """What lore reports of all that it has stored."""
    return {
        "log": machine.json("log"),
        "diff": machine.lore("diff", "staging"),
        "cues": machine.json("cues"),
        "mutes": machine.lore("mute"),
        "links": machine.lore("link"),
        "memories": machine.json("memories"),
        "projects": machine.json("projects"),
        "remote": machine.lore("config", "get", "sync.url"),
    }


def assert_holds(new, old):
    """Assert that the reports are equal, except that the new one may have more JSON keys."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == old


def check_history(machine, versions, retired):
    log = machine.json("log", "staging")
    shown = [machine.json("show", "staging", "--at", entry["version"]) for entry in log]
    assert [one["content"] for one in shown] == [f"Port {n}, café." for n in (3333, 2222, 1111)]
    assert "-Port 2222, café.\n+Port 3333, café.\n" in machine.lore("diff", "staging")
    for entry, expected in zip(log[1:], reversed(versions[:-1]), strict=True):
        machine.lore("restore", "staging", "--at", entry["version"])
        assert machine.files()["staging.md"] == expected
    machine.lore("restore", "retired")
    assert machine.files()["retired.md"] == retired
    assert b"(retired.md)" in machine.files()["MEMORY.md"]


def check_cues_and_the_mute(machine):
    assert machine.reminders("src/billing/invoice.py") == ["rounding"]
    assert machine.reminders("db/schema.sql") == []
    assert machine.lore("mute") == "claude-code:noisy\n"


def check_links_and_projects(machine, listed):
    assert machine.reminders("vendor/api.py") == ["from-library"]
    assert machine.json("show", "from-handbook")["content"] == "Say please."
    assert str(listed) in machine.lore("projects")
    assert [hit["name"] for hit in machine.json("search", "--all", "zeppelin")] == ["layout"]


def check_sync(upgraded, other):
    # A first sync deletes nothing, so these deletions travel only if the old state was read.
    upgraded.lore("forget", "dropped-here")
    upgraded.lore("remember", "from-new", "-d", "After the upgrade", "Sent.")
    upgraded.add_cues("from-new", "new/**")
    upgraded.lore("mute", "noisy", "--undo")
    other.lore("forget", "dropped-there")
    other.lore("remember", "from-old", "-d", "Not upgraded", "Received.")
    other.add_cues("from-old", "old/**")
    other.lore("mute", "rounding")
    for machine in (other, upgraded, other):
        machine.lore("sync")

    assert upgraded.files() == other.files()
    kept = ["MEMORY", "from-new", "from-old", "noisy", "retired", "rounding", "staging"]
    assert sorted(other.files()) == [f"{name}.md" for name in kept]
    assert b"Port 1111" in other.files()["staging.md"]
    for machine in (upgraded, other):
        assert machine.reminders("new/a.py") == ["from-new"]
        assert machine.reminders("old/a.py") == ["from-old"]
        assert machine.reminders("db/schema.sql") == ["noisy"]
        assert machine.lore("mute") == "claude-code:rounding\n"


def check_dates(upgraded, other, folder):
    """A third machine gets the right dates, while one that writes none goes on editing."""
    git("switch", "-c", "feature", cwd=upgraded.repo)
    for name in ("kept", "edited"):
        upgraded.lore("remember", name, "-d", "Written long ago", "A fact.")
    # `rounding` was sent by the old lore, without a date.
    for name in ("kept", "edited", "rounding"):
        os.utime(upgraded.store / f"{name}.md", (LONG_AGO, LONG_AGO))
    upgraded.lore("sync")
    other.lore("sync")
    other.lore("remember", "edited", "-d", "Written long ago", "A newer fact.")
    other.lore("sync")

    repo = shutil.copytree(other.repo, folder / "third", ignore=shutil.ignore_patterns("lore"))
    third = Machine(upgraded.installation, folder / "third-home", repo)
    third.home.mkdir()
    third.lore("sync", "init", folder / "remote.git")
    third.lore("sync")
    assert third.files() == other.files()
    log = ["log", "--all", "-1", "--format=%ct", "--", "*/edited.md"]
    sent = int(git(*log, cwd=folder / "remote.git").stdout)
    for name, date in {"kept": LONG_AGO, "rounding": LONG_AGO, "edited": sent}.items():
        assert (third.store / f"{name}.md").stat().st_mtime == date
    for name in ("kept", "edited"):
        assert third.json("show", name)["branch"] == "feature"
    assert other.lore("sync") == "Nothing to exchange.\n"


def test_todays_lore_uses_what_the_second_release_stored(published, home, repo, tmp_path):
    _, todays_wheel, pip_environment = published
    source = source_of(SECOND_RELEASE, tmp_path)
    remote = tmp_path / "remote.git"
    git("init", "--bare", remote)
    git("remote", "add", "origin", "https://example.com/dev/widget.git")
    other_repo = shutil.copytree(repo, tmp_path / "other-widget")
    other_home = shutil.copytree(home, tmp_path / "other-home")
    machine = Machine(Installation(tmp_path / "venv", pip_environment), home, repo)
    other = Machine(Installation(tmp_path / "other-venv", pip_environment), other_home, other_repo)
    machine.installation.install(source)
    other.installation.install(source)

    versions, retired = store_history(machine)
    store_cues_and_a_mute(machine)
    listed = store_links_and_a_project(machine, tmp_path)
    for name in ("dropped-here", "dropped-there"):
        machine.lore("remember", name, "-d", "Deleted after the upgrade", "A fact.")
    for one in (machine, other):
        one.lore("sync", "init", remote)
        one.lore("sync")
    assert other.files() == machine.files()
    before = stored(machine)

    machine.installation.install(todays_wheel)
    assert_holds(stored(machine), before)
    check_cues_and_the_mute(machine)
    check_links_and_projects(machine, listed)
    check_history(machine, versions, retired)
    check_sync(machine, other)
    check_dates(machine, other, tmp_path)
