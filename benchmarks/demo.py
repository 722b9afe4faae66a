"""Show lore on a small sample store, in a throwaway home folder."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from scratch import git, scratch, store_of

MEMORIES = {
    "api-base-url": ("reference", "Where the API lives", "It is https://api.example.com."),
    "cookie-flags": (
        "feedback",
        "SameSite must stay Lax",
        "Strict in src/auth/cookies.py broke the OAuth redirect.",
    ),
    "token-refresh": (
        "project",
        "retry once on 401, then sign out",
        "Tokens are short-lived. src/auth/token.py refreshes them.",
    ),
}


RULES = """\
---
name: no-force-push
description: Never force a push, and never skip the certificate check
rules:
  - command: ["git push --force", "git push -f"]
  - adds: "verify=False"
---

A forced push lost a colleague's work, and an unchecked certificate reached production.
"""


def show(command: str, status: int = 0) -> None:
    """Print a command, run it, and stop unless it exits with `status`."""
    print(f"\n$ {command}", flush=True)
    done = subprocess.run(shlex.split(command), check=False, stderr=subprocess.STDOUT)
    if done.returncode != status:
        raise SystemExit(f"That should have exited with {status}, not {done.returncode}.")


def save(store: Path, name: str, kind: str, description: str, body: str) -> None:
    """Write a memory and its line in the index, as Claude Code would."""
    head = f"name: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n"
    (store / f"{name}.md").write_text(f"---\n{head}  originSessionId: demo\n---\n\n{body}\n")
    with (store / "MEMORY.md").open("a", encoding="utf-8") as index:
        index.write(f"- [{name}]({name}.md) — {description}\n")


def stage_file(path: str, content: str = "pass\n") -> None:
    """Create a file and stage it."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content)
    git(Path.cwd(), "add", path)


async def ask_over_mcp(query: str) -> None:
    print(f"\nAnother agent calls lore_search_memories({query!r}) over MCP:")
    server = StdioServerParameters(command="lore", args=["mcp", "serve"], env=dict(os.environ))
    async with Client(server) as client:
        result = await client.call_tool("lore_search_memories", {"query": query})
    best = json.loads(result.content[0].text)["memories"][0]
    print(json.dumps({key: best[key] for key in ("id", "branch", "content")}, indent=2))


def send_event(name: str, tool: str, **arguments: str) -> dict:
    """Send a tool's event to lore's hook as Claude Code would, and return the answer."""
    event = {"hook_event_name": name, "session_id": "demo", "cwd": os.getcwd()}
    event |= {"tool_name": tool, "tool_input": arguments}
    command = ["lore-agent-hook", "--for", "claude"]
    answer = subprocess.check_output(command, input=json.dumps(event), text=True)
    return json.loads(answer)["hookSpecificOutput"]


def main() -> None:
    with scratch() as folder:
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        git(folder, "init", repo := folder / "widget")
        os.chdir(repo)
        git(repo, "commit", "--allow-empty", "-m", "Start")
        git(repo, "switch", "-c", "feat/login")
        stage_file("src/auth/cookies.py")
        git(repo, "commit", "-m", "Set the cookies")
        (store := store_of(repo)).mkdir(parents=True)
        for name, fields in MEMORIES.items():
            save(store, name, *fields)
        call = {"type": "tool_use", "name": "Write"}
        call["input"] = {"file_path": str(store / "token-refresh.md")}
        record = {"type": "assistant", "gitBranch": "feat/login", "message": {"content": [call]}}
        (store.parent / "demo.jsonl").write_text(json.dumps(record))

        print(f"Claude Code has kept {len(MEMORIES)} memories about {repo}.")
        show("lore list")
        show("lore search why is samesite not strict")
        show("lore hooks install")
        show("git switch main")
        print("\nClaude Code saves one more memory.")
        save(store, "staging-db", "project", "staging moved to port 5544", "Since the 2.0 deploy.")
        show("git switch feat/login")
        stage_file("src/auth/token.py")
        show("git commit -q -m 'Refresh tokens'")
        anyio.run(ask_over_mcp, "what happens on a 401?")
        print("\nAn agent reads src/auth/cookies.py, and its hook gives the model this:")
        answer = send_event("PostToolUse", "Read", file_path=str(repo / "src/auth/cookies.py"))
        print(answer["additionalContext"], end="")
        print("\nClaude Code saves a correction with two rules.")
        (store / "no-force-push.md").write_text(RULES)
        print("\nAn agent is about to run `git push origin --force`, and is refused:")
        answer = send_event("PreToolUse", "Bash", command="git push origin --force")
        print(answer["permissionDecisionReason"].rstrip())
        show("lore enforce no-force-push --yes")
        stage_file("src/client.py", "session.get(url, verify=False)\n")
        show("lore check", status=1)
        print("\nThe agent tidies up, and deletes a memory.")
        (store / "cookie-flags.md").unlink()
        show("lore log --limit 2")
        show("lore restore --deleted")
        show("lore show cookie-flags")


if __name__ == "__main__":
    main()
