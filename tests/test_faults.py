"""Faults that must lose no memory, give no stale answer and print no traceback."""

import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import (
    call,
    git,
    lore,
    lore_json,
    mirrors,
    names,
    new_repository,
    python,
    run,
    script,
    server,
    snapshot,
    store_of,
    write,
    write_memory,
)

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc or a mount namespace")


def test_sixteen_readers_while_the_store_is_rewritten(store, tmp_path):
    version, done = 0, False

    def rewrite():
        nonlocal version
        while not done:
            for number in range(20):
                write_memory(tmp_path / "next", f"n{number}", f"{version + 1}").rename(
                    store / f"n{number}.md"
                )
            version += 1

    def read(_):
        for _ in range(3):
            oldest = version
            found = [int(memory["content"]) for memory in lore_json("memories")]
            assert len(found) == 20
            assert min(found) >= oldest

    for number in range(20):
        write_memory(store, f"n{number}", "0")
    with ThreadPoolExecutor(17) as pool:
        writer = pool.submit(rewrite)
        try:
            list(pool.map(read, range(16)))
        finally:
            done = True
        writer.result()
    assert {memory["content"] for memory in lore_json("memories")} == {str(version)}


# Runs lore, and sends it SIGKILL just before its nth change to a file or to the mirror.
KILLER = """
import os, sqlite3, sys
left = int(sys.argv.pop(1))
def step():
    global left
    left -= 1
    if left < 0:
        os.kill(os.getpid(), 9)
def audit(event, arguments):
    if event in ("os.rename", "os.remove", "os.link", "os.chmod"):
        step()
def connect(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.set_trace_callback(lambda sql: sql == "COMMIT" and step())
    return db
sqlite3.connect = connect
sys.addaudithook(audit)
from lore_hooks.cli.main import main
main()
"""


def killed_at_every_step(*arguments):
    """Yields after each kill, until the command gets through."""
    for step in range(50):
        done = python(KILLER, str(step), *arguments, status=None)
        if done.returncode != -signal.SIGKILL:
            assert (done.returncode, step > 0) == (0, True), done.stderr
            return
        yield step
    raise AssertionError("it never got through")


def test_killed_during_a_refresh(store):
    write_memory(store, "a", "start")
    for step in killed_at_every_step("memories"):
        write_memory(store, "a", f"step {step}")
        assert [memory["content"] for memory in lore_json("search", "step")] == [f"step {step}"]
        mirrors()[0].unlink()


def test_killed_during_a_write(store):
    def reset():
        lore("remember", "fact", "-d", "old", "Old")

    reset()
    for _ in killed_at_every_step("remember", "fact", "-d", "new", "New"):
        assert [memory["content"] for memory in lore_json("memories")] in (["Old"], ["New"])
        assert "(fact.md)" in (store / "MEMORY.md").read_text()
        reset()
        assert sorted(path.name for path in store.iterdir()) == ["MEMORY.md", "fact.md"]


def test_killed_during_an_install(repo):
    hook = script(repo / ".git/hooks/post-checkout", f"#!{sys.executable}\nprint('mine')\n")
    before = hook.read_bytes()
    for _ in killed_at_every_step("hooks", "install"):
        assert git("switch", "-qC", "work").stderr == "mine\n"
        lore("hooks", "install")
        lore("hooks", "uninstall")
        assert hook.read_bytes() == before


def with_mounts(commands, **options):
    """Run shell commands in a mount namespace of their own."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    if run(*unshare, "true", status=None).returncode:
        pytest.skip("this user cannot make a mount namespace")
    return run(*unshare, "sh", "-ec", commands, **options)


@linux_only
def test_a_full_disk(store, home, tmp_path):
    write_memory(store, "fact", "Old")
    lore("hooks", "install")
    done = with_mounts(
        f"""cp -a {home} {tmp_path}/copy; mount -t tmpfs -o size=256k none {home}
        cp -a {tmp_path}/copy/. {home}; cat /dev/zero > {home}/filler || true
        lore memories --brief; git switch -qc work
        ! lore remember fact -d new New; ! lore remember other -d new New
        ls -A {store}; tail -n 1 {store}/fact.md"""
    )
    assert done.stdout.endswith("fact [project]  About fact\nfact.md\nOld\n")
    assert "lore: 1 memory for widget" in done.stderr
    assert done.stderr.count("No space left") == 3


@linux_only
def test_a_read_only_home_with_an_outdated_mirror(store, home):
    write_memory(store, "a")
    lore("memories")
    write_memory(store, "b")
    done = with_mounts(f"mount --bind -o ro {home} {home}; lore memories --brief")
    assert (done.stdout.count("[project]"), done.stderr) == (2, "")
    done = with_mounts(f"mount --bind -o ro {home} {home}; lore doctor || true")
    assert "no history is kept from here" in done.stdout


def test_a_missing_home(repo, tmp_path):
    lore("hooks", "install")
    env = {"HOME": tmp_path / "missing"}
    assert lore_json("memories", env=env) == []
    assert git("switch", "-qc", "work", env=env).stderr == ""
    lore("doctor", env=env)
    assert not (tmp_path / "missing").exists()


ASCII = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize("env", [{"LANG": "C"}, ASCII, {"PYTHONIOENCODING": "ascii"}])
def test_ascii_only_output(tmp_path, monkeypatch, env):
    monkeypatch.chdir(new_repository(tmp_path / "é"))
    write_memory(store_of(tmp_path / "é"), "café", "项目 😀")
    lore("hooks", "install", env=env)
    (memory,) = lore_json("memories", env=env)
    assert (memory["id"], memory["content"]) == ("claude-code:café", "项目 😀")
    for command in ("memories", "context", "search cafe", "doctor"):
        assert "caf" in lore(*command.split(), env=env, status=None).stdout
    assert "1 memory" in git("switch", "-qc", "work", env=env).stderr


@pytest.mark.parametrize("redirect", [">&-", ">&- 2>&-", "| true"])
def test_closed_output(afresh, told, store, redirect):
    write_memory(store, "a", "x " * 200_000)
    for command in ("lore memories", "lore memories -f json", "lore-post-checkout a b 1 2>&1"):
        assert run("bash", "-o", "pipefail", "-c", f"{command} {redirect}").stderr == ""


@linux_only
def test_a_file_name_that_is_not_utf8(store):
    path = write(store / os.fsdecode(b"caf\xe9.md"), "needle")
    (memory,) = lore_json("search", "needle")
    assert memory["file_path"] == str(path)
    assert "needle" in lore("show", memory["id"]).stdout
    for command in ("context", "doctor"):
        assert "caf" in lore(command, status=None).stdout
    lore("remember", memory["id"], "-d", "new", "thread")
    lore("forget", memory["id"])
    assert snapshot(store) == {}


def test_a_deleted_working_folder(repo, store):
    write_memory(store, "a")
    gone = "mkdir gone; cd gone; rmdir ../gone; "
    assert "no longer exists" in run("sh", "-c", gone + "lore memories", status=1).stderr
    assert "About a" in run("sh", "-c", f"{gone}lore memories -p {repo}").stdout
    assert run("sh", "-c", gone + "lore-post-checkout a b 1").stderr.count("\n") <= 1


@linux_only
@pytest.mark.anyio
async def test_two_thousand_calls_leak_nothing(afresh, repo, store):
    def usage():
        kilobytes = Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]
        return int(kilobytes), len(os.listdir(f"/proc/{pid}/fd"))

    write_memory(store, "a", "needle in src/a.py")
    tools = [
        ("lore_search_memories", {"query": "needle"}),
        ("memory_read", {"name": "a"}),
        ("lore_get_memories", {}),
        ("lore_relevant_memories", {}),
    ]
    async with server() as client:
        pid = subprocess.check_output(["pgrep", "-P", str(os.getpid()), "lore"], text=True).strip()
        for number in range(2000):
            if number == 400:
                memory, descriptors = usage()
            if number % 100 == 0:
                write_memory(store, "b", str(random.Random(number).random()))
            await call(client, tools[number % 4][0], **tools[number % 4][1])
        assert usage()[0] < memory + 5000
        assert usage()[1] == descriptors
    assert names() == ["a", "b"]


@linux_only
def test_a_full_state_folder_fails_no_read_and_loses_no_text(store, home):
    path = write_memory(store, "a", "Old.")
    state = home / ".local/state"
    state.mkdir(parents=True)
    done = with_mounts(
        f"mount -t tmpfs -o size=128k none {state}; lore memories > /dev/null; "
        f"cat /dev/zero > {state}/filler || true; echo New. >> {path}; lore show a; "
        f"lore forget a || true; rm {state}/filler; lore restore a"
    )
    assert "Old.\nNew." in done.stdout
    assert "history was not brought up to date" in done.stderr
    assert "a.md was not changed, because no copy" in done.stderr
    assert path.read_text().endswith("Old.\n")
