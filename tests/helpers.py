"""Run the real programs, and build the files that they read."""

import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import forking

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).parent.parent
# In two pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def _environment(env):
    return os.environ | {name: str(value) for name, value in (env or {}).items()}


def run(*command, cwd=None, env=None, stdin="", status=0):
    done = subprocess.run(
        [os.fspath(word) for word in command],
        cwd=cwd,
        env=_environment(env),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=600,
    )
    return _checked(done, status)


def _checked(done, status):
    assert "Traceback" not in done.stderr, done.stderr
    assert "lore: unexpected" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def git(*arguments, **options):
    return run("git", *arguments, **options)


def git_version():
    return tuple(map(int, re.findall(r"\d+", git("--version").stdout)[:2]))


def lore(*arguments, **options):
    """`run(BIN / "lore", ...)` starts it afresh, for a test of starting or of pipes."""
    return _run_in_fork(BIN / "lore", *arguments, **options)


def python(code, *arguments, **options):
    """Run `python -c`, in a process that may have imported lore already."""
    return _run_in_fork(BIN / "python", "-c", code, *arguments, **options)


def _run_in_fork(*words, cwd=None, env=None, stdin="", status=0):
    command = [os.fsdecode(word) for word in words]
    done = forking.run(command, os.path.abspath(cwd or "."), _environment(env), stdin)
    if done:
        return _checked(done, status)
    return run(*command, cwd=cwd, env=env, stdin=stdin, status=status)


def lore_json(*arguments, **options):
    return json.loads(lore(arguments[0], "--format", "json", *arguments[1:], **options).stdout)


def names(*arguments, **options):
    return [memory["name"] for memory in lore_json(*arguments or ["memories"], **options)]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def script(path, content):
    write(path, content).chmod(0o755)
    return path


def stage(repo, files):
    for name, content in files.items():
        write(repo / name, content)
    git("add", "-A", cwd=repo)


def commit(repo, files):
    stage(repo, files)
    git("commit", "--allow-empty", "-m", "change", cwd=repo, env={"LORE_HOOKS": "0"})


def new_repository(folder, *flags):
    folder.mkdir(parents=True, exist_ok=True)
    git("init", *flags, cwd=folder)
    commit(folder, {"README.md": "hello\n"})
    return folder


def slug(path):
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def store_of(root):
    return Path(os.environ["HOME"], ".claude/projects", slug(root), "memory")


def write_memory(store, name, body="A fact.", description=None, kind="project", session=None):
    lines = ["---", f"name: {name}", f"description: {json.dumps(description or f'About {name}')}"]
    lines += ["metadata:", f"  type: {kind}", *[f"  originSessionId: {session}"] * bool(session)]
    return write(store / f"{name}.md", "\n".join([*lines, "---", "", body, ""]))


def transcript(started_in, session, written=None, branch="main"):
    call = {"type": "tool_use", "name": "Write", "input": {"file_path": str(written)}}
    common = {"cwd": str(started_in), "gitBranch": branch}
    records = [
        {"type": "summary"},
        {"type": "user", "message": {"content": "PRIVATE-PROMPT"}}
        | common
        | {"gitBranch": "other"},
        {"type": "assistant", "message": {"content": [call]}} | common,
    ]
    path = store_of(started_in).parent / f"{session}.jsonl"
    return write(path, "".join(json.dumps(record) + "\n" for record in records))


def snapshot(folder, times=False):
    return {
        path.relative_to(folder): (
            path.is_file() and path.read_bytes(),
            times and path.lstat().st_mtime_ns,
        )
        for path in folder.rglob("*")
    }


def mirrors():
    return sorted(Path(os.environ["HOME"], ".cache/lore").glob("*"))


@asynccontextmanager
async def server(*flags, cwd=None, **options):
    """A real MCP client, talking to a real `lore mcp serve`."""
    from mcp import Client, StdioServerParameters

    environment = dict(os.environ)
    if environment.get("PYTHONPATH") == forking.for_hooks():
        environment["PYTHONPATH"] = forking.for_server()
    parameters = StdioServerParameters(
        command=str(BIN / "lore"), args=["mcp", "serve", *flags], env=environment, cwd=cwd
    )
    async with Client(parameters, **options) as client:
        yield client


async def call(client, tool, /, limit_bytes=10_000, **arguments):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert not result.is_error, block.text
    assert result.structured_content is None
    assert len(block.text.encode()) <= limit_bytes
    return json.loads(block.text)


async def refusal(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text
