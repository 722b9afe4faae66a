"""Run real coding agents headless against the scripted model.

    cp tests/real_agents/package.json DIR && npm install --prefix DIR
    LORE_TEST_AGENTS=DIR unshare -n sh -c 'ip link set lo up && exec pytest tests/real_agents'

Each driver takes a throwaway home, the folder to start in, the (tool, arguments) calls that the
model makes, and extra environment variables. "lore:memory_read" names a tool of the MCP server
`lore`, and any other name a built-in tool. The model is set up by flags, variables and files in
`home/.drivers`, never in the files that `lore connect` edits.
"""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from model import ANTHROPIC, CHAT, GEMINI, RESPONSES, require_loopback_only, serve, strings

# Read now, because the tests empty the environment before they run.
NPM = Path(folder).resolve() if (folder := os.environ.get("LORE_TEST_AGENTS")) else None
TIMEOUT = 120


@dataclass(frozen=True)
class Run:
    prompt: str  # all the text of the first request: system prompt, messages and tools
    results: list[str]  # what the model was shown for each call
    requests: list[str]  # all the text of each request
    output: str  # what the agent printed, on both streams
    memory_dir: Path | None = None  # Claude Code only


def _named(calls, pattern):
    """Spell each "server:tool" as the client does."""
    return [
        (pattern.format(*name.split(":")) if ":" in name else name, arguments)
        for name, arguments in calls
    ]


def _scratch(home, name):
    folder = home / ".drivers"
    (folder / "tmp").mkdir(parents=True, exist_ok=True)
    return folder / name


def _environment(home):
    if NPM is None:
        raise RuntimeError("set LORE_TEST_AGENTS to the folder where package.json is installed")
    return {
        "HOME": str(home),
        "PATH": f"{NPM / 'node_modules/.bin'}:/usr/bin:/bin",  # Node 22 comes first
        "TMPDIR": str(_scratch(home, "tmp")),
    }


def _run(model, command, home, cwd, *envs, wrapper=()):
    environment = _environment(home)
    for env in envs:
        environment |= {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(
        [*wrapper, NPM / "node_modules/.bin" / command[0], *command[1:]],
        cwd=cwd,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    if done.returncode or len(model.requests) <= len(model.calls):
        raise RuntimeError(
            f"{command[0]} exited {done.returncode} after {len(model.requests)} requests:\n"
            f"{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
        )
    return done


def _report(model, done, memory_dir=None):
    requests = ["\n".join(strings(request)) for request in model.requests]
    return Run(model.prompt(), model.results(), requests, done.stdout + done.stderr, memory_dir)


def _with_managed_settings(home, folder):
    """A command that runs another with `folder` as /etc/claude-code, which no variable moves.

    It mounts over /etc in a namespace of its own, so the real /etc is never written.
    """
    layer = _scratch(home, "etc")
    shutil.copytree(folder, layer / "claude-code", dirs_exist_ok=True)
    script = 'mount --bind "$0" /etc && exec "$@"'
    return ["unshare", "--mount", "sh", "-c", script, layer]


def claude(
    home: Path,
    cwd: Path,
    calls=(),
    env=None,
    managed: Path | None = None,
    prompt="hello",
    allows_tools=True,
) -> Run:
    wrapper = []
    if managed and managed.exists():
        wrapper = _with_managed_settings(home, managed)
    calls = _named(calls, "mcp__{}__{}")
    command = ["claude", "-p", prompt, "--output-format", "stream-json", "--verbose"]
    command += ["--include-hook-events"]
    if allows_tools:
        command += [f"--allowedTools={name}" for name, _ in calls]
    else:
        command += ["--permission-mode", "default"]
    with serve(ANTHROPIC, calls) as model:
        own = {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        done = _run(model, command, home, cwd, own, env, wrapper=wrapper)
    events = map(json.loads, done.stdout.splitlines())
    start = next(event for event in events if event.get("subtype") == "init")
    memory = start.get("memory_paths", {}).get("auto")
    return _report(model, done, Path(memory) if memory else None)


def codex(home: Path, cwd: Path, calls=(), env=None, prompt="hello") -> Run:
    with serve(RESPONSES, _named(calls, "mcp__{}.{}")) as model:
        provider = f'name="mock",base_url="{model.url}/v1",wire_api="responses",env_key="MOCK_KEY"'
        command = ["codex", "-c", 'model="mock"', "-c", 'model_provider="mock"']
        command += ["-c", f"model_providers.mock={{{provider}}}"]
        command += ["-c", "features.plugins=false", "-c", "analytics.enabled=false"]
        command += ["exec", "--skip-git-repo-check", prompt]
        done = _run(model, command, home, cwd, {"MOCK_KEY": "dummy"}, env)
    return _report(model, done)


def gemini(home: Path, cwd: Path, calls=(), env=None, prompt="hello") -> Run:
    # Naming the model skips the request that would choose one.
    command = ["gemini", "-m", "gemini-2.5-flash", "-p", prompt]
    # Built-in tools are approved by name: the auto_edit mode does not cover the memory folder.
    command += [f"--allowed-tools={name}" for name, _ in calls if ":" not in name]
    with serve(GEMINI, _named(calls, "mcp_{}_{}")) as model:
        own = {
            # With GOOGLE_GEMINI_BASE_URL instead, settings.json would have to name the auth type.
            "GOOGLE_GENAI_USE_VERTEXAI": "true",
            "GOOGLE_VERTEX_BASE_URL": model.url,
            "GOOGLE_API_KEY": "dummy",
            "GEMINI_CLI_SYSTEM_DEFAULTS_PATH": _scratch(home, "gemini-defaults.json"),
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH": _scratch(home, "gemini-system.json"),
        }
        done = _run(model, command, home, cwd, own, env)
    return _report(model, done)


def qwen(home: Path, cwd: Path, calls=(), env=None, prompt="hello") -> Run:
    command = ["qwen", "--auth-type", "openai", "--approval-mode", "auto-edit", "-p", prompt]
    command += [f"--allowed-tools={name}" for name, _ in calls if name == "run_shell_command"]
    with serve(CHAT, _named(calls, "mcp__{}__{}")) as model:
        own = {
            "OPENAI_BASE_URL": f"{model.url}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": "mock",
            "QWEN_USAGE_STATISTICS_ENABLED": "false",
            "QWEN_CODE_SYSTEM_DEFAULTS_PATH": _scratch(home, "qwen-defaults.json"),
            "QWEN_CODE_SYSTEM_SETTINGS_PATH": _scratch(home, "qwen-system.json"),
        }
        done = _run(model, command, home, cwd, own, env)
    return _report(model, done)


def pi(home: Path, cwd: Path, calls=(), env=None, prompt="hello") -> Run:
    with serve(CHAT, _named(calls, "mcp__{}__{}")) as model:
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        folder = Path((env or {}).get("PI_CODING_AGENT_DIR", home / ".pi/agent"))
        folder.mkdir(parents=True, exist_ok=True)
        providers = {"mock": {**provider, "models": [{"id": "mock"}]}}
        (folder / "models.json").write_text(json.dumps({"providers": providers}))
        command = ["pi", "--model", "mock/mock", "-p", prompt]
        done = _run(model, command, home, cwd, {"PI_OFFLINE": "1"}, env)
    return _report(model, done)


def opencode(home: Path, cwd: Path, calls=(), env=None, prompt="hello") -> Run:
    with serve(CHAT, _named(calls, "{}_{}")) as model:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
            "models": {"mock": {}},
        }
        own = {
            "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"mock": provider}}),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_TEST_MANAGED_CONFIG_DIR": _scratch(home, "opencode-managed"),
            # It installs its plugin package at start-up, and would retry for over a minute.
            "npm_config_offline": "true",
        }
        done = _run(model, ["opencode", "run", "-m", "mock/mock", prompt], home, cwd, own, env)
    return _report(model, done)


def copilot(home: Path, cwd: Path, calls=(), env=None, prompt="hello", flags=()) -> Run:
    command = ["copilot", "-p", prompt, "--allow-all-tools", "--allow-all-paths", *flags]
    with serve(CHAT, _named(calls, "{}-{}")) as model:
        own = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock",
        }
        done = _run(model, command, home, cwd, own, env)
    return _report(model, done)


@contextmanager
def _codex_server(home, env):
    """Yield a function that sends a request to the server behind Codex's own interface."""
    require_loopback_only()
    environment = _environment(home) | (env or {})
    command = [NPM / "node_modules/.bin/codex", "app-server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=home, env=environment, **pipes) as server:

        def ask(method, **params):
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            replies = (m for m in map(json.loads, server.stdout) if m.get("id") == method)
            reply = next(replies, {"error": "no answer"})
            if "error" in reply:
                raise RuntimeError(f"codex {method}: {reply['error']}")
            return reply["result"]

        watchdog = threading.Timer(TIMEOUT, server.terminate)
        watchdog.start()
        try:
            ask("initialize", clientInfo={"name": "tests", "version": "0"})
            yield ask
        finally:
            watchdog.cancel()
            server.terminate()


def trust_codex_hooks(home: Path, env=None):
    """Trust every hook as /hooks does: Codex records the hash that it computes itself."""
    with _codex_server(home, env) as ask:
        (found,) = ask("hooks/list", cwds=[str(home)])["data"]
        if not found["hooks"]:
            raise RuntimeError(f"Codex found no hook to trust: {found}")
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
        ask("config/value/write", keyPath="hooks.state", value=state, mergeStrategy="upsert")


def codex_mcp_add(home: Path, *words):
    command = [NPM / "node_modules/.bin/codex", "mcp", "add", *words]
    subprocess.run(command, cwd=home, env=_environment(home), capture_output=True, check=True)


def approve_codex_tool(home: Path, tool: str, env=None):
    """Always allow one of lore's tools, which `codex exec` needs unless the tool is read-only."""
    key = f"mcp_servers.lore.tools.{tool.removeprefix('lore:')}.approval_mode"
    with _codex_server(home, env) as ask:
        ask("config/value/write", keyPath=key, value="approve", mergeStrategy="upsert")


def trust_gemini_folder(home: Path, folder: Path):
    """Answer "Trust folder" to Gemini's first question. It will not run headless before that."""
    path = home / ".gemini/trustedFolders.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    trusted = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps({**trusted, str(folder): "TRUST_FOLDER"}))


def approve_gemini_tool(home: Path, tool: str):
    """Allow one of lore's tools for all future sessions, with a user policy."""
    path = home / ".gemini/policies/auto-saved.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(f'[[rule]]\nmcpName = "lore"\ntoolName = "{tool.removeprefix("lore:")}"\n')
        file.write('decision = "allow"\npriority = 950\n\n')


def approve_qwen_tool(home: Path, tool: str):
    """Always allow one of lore's tools. Qwen keeps that answer in the user's settings."""
    path = home / ".qwen/settings.json"
    settings = json.loads(path.read_text())
    allowed = settings.setdefault("permissions", {}).setdefault("allow", [])
    allowed.append(f"mcp__lore__{tool.removeprefix('lore:')}")
    path.write_text(json.dumps(settings, indent=2))
