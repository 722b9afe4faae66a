"""`lore connect` loses no byte, shows no secret and never stops half done in silence."""

import errno
import json
import os
import shutil

import pytest
import tomli
from helpers import BIN, TOKEN, lore, run, snapshot, write

from lore_hooks import masking
from lore_hooks.installers import connect, jsonc
from lore_hooks.installers.agent_entries import Commands
from lore_hooks.state import settings
from lore_hooks.util import files
from lore_hooks.util.encoding import Document
from lore_hooks.util.errors import LoreError

COMMANDS = Commands(["/bin/lore", "mcp", "serve"], ["/bin/lore", "context"])
GRACE = "mcp_optional_startup_grace_ms"
ENTRY = 'command = "lore"\nargs = ["mcp", "serve"]\n'
INLINE = '{ command = "lore", args = ["mcp", "serve"] }'
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def status(agent):
    return connect.status(agent, connect.setups(settings.load(None))[agent])


@pytest.fixture
def codex_config():
    """The edit to Codex's config.toml."""
    return connect.edit_for(connect.setups(settings.load(None))["codex"].parts[0])


def plans(agent, wanted=COMMANDS):
    return connect.plan(connect.setups(settings.load(None))[agent], wanted)


@pytest.mark.parametrize(
    "before",
    [
        "#:schema x\n# mine\n",
        '[mcp_servers.a]\nenv = {\n  A = "\\e\\x41", # why\n}\nat = 07:32\n# the end\n',
        'mcp_servers.a.command = "x" # why\n[tui]\n',
        'mcp_servers = {\n  a = { command = "x" }, # why\n}\n',
        "mcp_servers = { }\n",
        "[mcp_servers]\n# none yet\n\n[[other]]\nx = [{ a = 1 }, [2]]\n",
        f'text = """\n{GRACE} = 10000  # added by lore\n[mcp_servers.lore]\n"""""\n',
        f"text = '''\n{GRACE} = 5\n'''\n\"{GRACE}\"=0x10# quick\n",
        f"{GRACE} = 900_000\n",
    ],
)
def test_a_codex_edit_can_be_taken_back(codex_config, before):
    after = codex_config.add(before, COMMANDS)
    config = tomli.loads(after)
    assert config[GRACE] >= 120000
    assert config["mcp_servers"]["lore"]["startup_timeout_sec"] == 120
    assert codex_config.add(after, COMMANDS) == after
    assert codex_config.remove(after) == before


@pytest.mark.parametrize(
    ("before", "left"),
    [
        (f"[mcp_servers.lore]\n{ENTRY}\n# Off:\n# [x]\n\n[tui]\n", "\n# Off:\n# [x]\n\n[tui]\n"),
        (f"# a\n [ mcp_servers . 'lore' ] # b\n# c\n{ENTRY}# d\n", "# a\n# b\n# c\n# d\n"),
        ('[mcp_servers.lore]\ncommand = "lore"\nargs = [ # a\n"mcp", "serve", "#"]\n', "# a\n"),
        (f'[mcp_servers.lore]\n{ENTRY}env_vars = [\n"A", # a\n]\n', "# a\n"),
        (f"[mcp_servers.lore]\n{ENTRY}[a]\n[mcp_servers.lore.env]\nA = '1'\n# b\n", "[a]\n# b\n"),
        (f"[mcp_servers]\nlore = {INLINE} # a\nb.url = 'x'\n", "[mcp_servers]\n# a\nb.url = 'x'\n"),
        (f"mcp_servers = {{lore = {INLINE},b = {{}}}} # a\n", "mcp_servers = {b = {}} # a\n"),
        (
            f"mcp_servers = {{b = {{}}, # a\nlore = {INLINE}}}\n",
            "mcp_servers = {b = {} # a\n}\n",
        ),
        (
            "mcp_servers.lore.command = 'lore'\n# a\nmcp_servers.lore.args = ['mcp', 'serve']\n",
            "# a\n",
        ),
    ],
)
def test_removing_keeps_every_comment(codex_config, before, left):
    assert codex_config.remove(before) == left
    assert codex_config.remove(codex_config.add(before, COMMANDS)) == left


@pytest.mark.parametrize(
    ("line", "left"),
    [
        (f"{GRACE} = 10000  # added by lore\n", ""),
        (f"{GRACE} = 10000  # raised by lore from 5_0  # quick\n", f"{GRACE} = 5_0  # quick\n"),
    ],
)
def test_an_earlier_codex_connection_is_upgraded(codex_config, home, line, left):
    lore("connect", "codex")
    old = f'{line}\n[mcp_servers.lore]\ncommand = "{BIN}/lore"\nargs = ["mcp", "serve"]\n'
    path = write(home / ".codex/config.toml", old)
    assert status("codex").startswith("connected (run `lore connect codex`")
    assert codex_config.remove(old) == left
    lore("connect", "codex")
    assert (status("codex"), tomli.loads(path.read_text())[GRACE]) == ("connected", 120000)
    assert codex_config.remove(path.read_text()) == left


def test_a_grace_that_the_user_has_changed_stays(codex_config):
    assert codex_config.remove(f"{GRACE} = 7  # added by lore\n") == f"{GRACE} = 7\n"


@pytest.mark.parametrize(
    ("agent", "name", "content"),
    [
        ("codex", ".codex/config.toml", "[hunter2]\n[hunter2]\n"),
        ("claude", ".claude.json", '{\n"a": hunter2}'),
        ("claude", ".claude.json", '{"a": "' + "x" * 50_000 + '",\n"b": hunter2}'),
        ("gemini", ".gemini/settings.json", '{"hunter2": 1,\n"hunter2": 2}'),
    ],
    ids=range(4),
)
def test_an_error_gives_the_place_but_not_the_text(home, agent, name, content):
    write(home / name, content)
    said = lore("connect", agent, status=1).stderr
    assert ("line 2" in said, "column" in said, "hunter2" in said) == (True, True, False)


def test_a_dry_run_masks_both_sides(home):
    write(home / ".claude.json", f'{{"mcpServers": {{"a": {{"env": {{"T": "{TOKEN}"}}}}}}}}')
    said = lore("connect", "claude", "--dry-run").stdout
    assert (TOKEN[4:] in said, said.count(masking.MASK_OPENING)) == (False, 2)


@pytest.mark.parametrize("wanted", [COMMANDS, None])
@pytest.mark.parametrize("name", [".claude.json", ".claude/settings.json"])
def test_what_the_agent_wrote_meanwhile_stays(home, name, wanted):
    if not wanted:
        lore("connect", "claude")
    planned = plans("claude", wanted)
    write(home / name, '{"new": 1}')
    before = snapshot(home)
    with pytest.raises(LoreError, match=r"changed meanwhile.*No file was changed"):
        connect.apply(planned)
    assert snapshot(home) == before


def fill_the_disk_after_one_write(monkeypatch, *, for_good):
    real = files.replace
    calls = []

    def replace(path, *arguments, **options):
        calls.append(path)
        if len(calls) == 2 or (for_good and len(calls) > 2):
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(files, "replace", replace)


@pytest.mark.parametrize("fresh", [True, False])
def test_a_failed_write_puts_the_other_files_back(home, monkeypatch, fresh):
    if not fresh:
        write(home / ".codex/config.toml", "# mine\n")
    before = snapshot(home)
    fill_the_disk_after_one_write(monkeypatch, for_good=False)
    with pytest.raises(LoreError, match=r"hooks\.json: No space.*No file was changed"):
        connect.apply(plans("codex"))
    assert snapshot(home) == before


def test_a_file_that_cannot_be_put_back_is_named(home, monkeypatch):
    write(home / ".codex/config.toml", "# mine\n")
    fill_the_disk_after_one_write(monkeypatch, for_good=True)
    with pytest.raises(LoreError, match=r"could not be put back:\n.*config\.toml[^\n]*$"):
        connect.apply(plans("codex"))


def with_mount(source, target, command, options="bind", status=0):
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or run(*unshare, "true", status=None).returncode:
        pytest.skip("needs a mount namespace")
    lines = f'mount -o {options} "$0" "$1" && {command}'
    return run(*unshare, "sh", "-c", lines, source, target, status=status)


def test_a_read_only_file_is_noticed_beforehand(home):
    first = write(home / ".claude.json", "{}")
    second = write(home / ".claude/settings.json", "{}")
    before = first.stat().st_mtime_ns
    done = with_mount(second, second, "lore connect claude", "bind,ro", status=1)
    assert "settings.json cannot be written" in done.stderr
    assert first.stat().st_mtime_ns == before


@pytest.mark.parametrize("content", ["{}\n", '{"a": 1}'])
def test_a_mounted_file_is_edited_in_place(home, tmp_path, content):
    host = write(tmp_path / "host.json", content)
    target = write(home / ".claude.json", "")
    with_mount(host, target, "lore connect claude")
    assert "lore" in json.loads(host.read_text())["mcpServers"]
    with_mount(host, target, "lore connect claude --remove")
    assert host.read_text() == content


@as_root
def test_root_takes_nothing_over(home, repo):
    write(home / ".claude.json", "{}")
    write(repo / ".git/hooks/post-checkout", "#!/usr/bin/env python3\n")
    run("git", "config", "--global", "safe.directory", "*")
    run("chown", "-R", "1234:1234", home, repo)
    for agent in connect.setups(settings.load(None)):
        lore("connect", agent)
    lore("hooks", "install")
    lore("config", "set", "commit.show", "off")
    assert run("find", home, repo, "!", "-uid", "1234", "-o", "!", "-gid", "1234").stdout == ""


@pytest.mark.parametrize(("indent", "line_end"), [(2, "\n"), (2, "\r\n"), (None, "\n")])
def test_the_bulk_of_a_large_file_is_passed_over(home, monkeypatch, indent, line_end):
    bulk = {f"/p/{number}": {"history": ["é"] * 20} for number in range(1000)}
    content = json.dumps({"a": 1, "mcpServers": bulk, "projects": bulk}, indent=indent)
    path = write(home / ".claude.json", content.replace("\n", line_end))
    before = path.read_bytes()
    sizes = []

    def measured(function):
        def call(text):
            sizes.append(len(text))
            return function(text)

        return call

    monkeypatch.setattr(jsonc, "parse", measured(jsonc.parse))
    monkeypatch.setattr(masking, "mask", measured(masking.mask))
    planned = plans("claude")
    assert "/bin/lore" in "".join(planned[0].changed_lines())
    connect.apply(planned)
    assert json.loads(path.read_text())["mcpServers"]["lore"]["command"] == "/bin/lore"
    assert status("claude").startswith("partly")
    connect.apply(plans("claude", None))
    assert (path.read_bytes() == before, max(sizes) < 1000) == (True, True)


def test_a_large_file_may_have_comments(home):
    before = "// mine\n" + json.dumps({"a": ["x"] * 10_000})
    path = write(home / ".gemini/settings.json", before)
    lore("connect", "gemini")
    lore("connect", "gemini", "--remove")
    assert path.read_text() == before


def test_the_diff_of_a_long_file_shows_only_the_changes(home):
    write(home / ".codex/config.toml", "# mine\n" * 1000)
    lines = plans("codex")[0].changed_lines()
    assert lines[0] == f"+{GRACE} = 120000  # added by lore"
    assert "mine" not in "".join(lines)


def test_mixed_line_ends_stay_with_their_lines():
    document = Document.from_bytes(b"a\r\nb\na\rb\r\r\nc")
    assert document.with_text(document.text) == b"a\r\nb\na\rb\r\r\nc"
    assert document.with_text("n\na\nb\na\nb\nc\nd\n") == b"n\r\na\r\nb\na\rb\r\r\nc\r\nd"
