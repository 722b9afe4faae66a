import pytest
import tomli
from connect_helpers import EXISTING, files, status
from helpers import BIN, lore, write

from lore_hooks.installers import jsonc

LORE = str(BIN / "lore")


@pytest.mark.parametrize("fresh", [True, False])
@pytest.mark.parametrize("agent", EXISTING)
def test_connect_and_remove(home, agent, fresh):
    for name, content in {} if fresh else EXISTING[agent].items():
        write(home / name, content)
    before = files(home)
    assert status(agent) == ("not installed" if fresh else "installed, not connected")
    assert LORE in lore("connect", agent, "--dry-run").stdout
    assert files(home) == before
    lore("connect", agent, "--allow-write")
    assert status(agent) == "connected, may write"
    lore("connect", agent)
    connected = files(home)
    assert b"--allow-write" not in b"".join(connected.values())
    assert "Nothing to change" in lore("connect", agent).stdout
    assert (files(home), status(agent)) == (connected, "connected")
    lore("connect", agent, "--remove")
    assert files(home) == before


@pytest.mark.parametrize(
    "before",
    [
        "",
        "mcp_optional_startup_grace_ms = 500  # quick\r\n[tui]\r\nx = 1",
        '[mcp_servers.lore]\ncommand = "lore"\nargs = ["mcp", "serve"]\nenv_vars = ["MINE"]\n',
        'mcp_servers = { other = { command = "x" } }\n',
    ],
)
def test_codex_traps(tmp_path, before):
    path, env = write(tmp_path / "cx/config.toml", before), {"CODEX_HOME": tmp_path / "cx"}
    assert "/hooks" in lore("connect", "codex", env=env).stdout
    config = tomli.loads(path.read_text())
    entry = config["mcp_servers"]["lore"]
    assert (config["mcp_optional_startup_grace_ms"], entry["command"]) == (120000, LORE)
    assert {"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CACHE_HOME"} <= set(entry["env_vars"])
    assert ("MINE" in entry["env_vars"]) == ("MINE" in before)
    lore("connect", "codex", "--remove", env=env)
    left = tomli.loads(path.read_text()) if path.exists() else {}
    assert left == ({} if "MINE" in before else tomli.loads(before))


def test_removing_takes_codexs_approvals_but_not_the_next_comment(home):
    lore("connect", "codex")
    path, mine = home / ".codex/config.toml", "\n# About the TUI.\n[tui]\nx = 1\n"
    write(
        path, path.read_text() + '\n[mcp_servers.lore.tools.a]\napproval_mode = "approve"\n' + mine
    )
    lore("connect", "codex", "--remove")
    assert path.read_text() == mine


@pytest.mark.parametrize(
    ("agent", "name", "content"),
    [
        ("codex", ".codex/config.toml", "[broken"),
        ("codex", ".codex/hooks.json", "// Codex would ignore this file\n{}"),
        ("gemini", ".gemini/settings.json", '{"a": '),
        ("gemini", ".gemini/settings.json", '{"hooks": []}'),
        ("qwen", ".qwen/settings.json", "[]"),
        ("qwen", ".qwen/settings.json", '{"mcpServers": {"lore": {"url": "https://example.com"}}}'),
        ("codex", ".codex/config.toml", '[mcp_servers.lore]\ncommand = "another-lore"\n'),
        ("pi", ".pi/agent/extensions/lore.js", "// someone else's"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused(home, agent, name, content):
    write(home / name, content)
    before = files(home)
    assert name in lore("connect", agent, status=1).stderr
    lore("connect", agent, "--remove", status=None)
    assert files(home) == before


def test_links_modes_and_the_users_own_keys_stay(home, tmp_path):
    real = write(tmp_path / "dotfiles.json", '{"mcpServers": {"lore": {"trust": true}}}')
    real.chmod(0o640)
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").symlink_to(real)
    lore("connect", "gemini")
    entry = {"trust": True, "command": LORE, "args": ["mcp", "serve"]}
    assert jsonc.get(real.read_text(), ["mcpServers", "lore"]) == entry
    assert real.stat().st_mode & 0o777 == 0o640
