"""Show lore on a small sample store, in a throwaway home folder."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import anyio
import click
from mcp import Client, StdioServerParameters
from scratch import git, scratch, store_of

BRANCH = "feat/login"
# What `picture.py` looks for, to find the end of the opening scenes.
SECOND_PART = "Now for the rest of lore."
RULES = """\
rules:
  - command: ["git push --force", "git push -f"]
  - adds: "verify=False"
"""


def say(text: str) -> None:
    click.secho(f"\n# {text}", fg="green")


def show(command: str, status: int = 0) -> None:
    """Print a command, run it, and stop unless it exits with `status`."""
    click.secho(f"$ {command}", bold=True)
    done = subprocess.run(shlex.split(command), check=False, stderr=subprocess.STDOUT)
    if done.returncode != status:
        raise SystemExit(f"That should have exited with {status}, not {done.returncode}.")


def save(store: Path, name: str, kind: str, description: str, body: str, rules: str = "") -> None:
    """Write a memory and its line in the index, as Claude Code would."""
    head = f"name: {name}\ndescription: {description}\n{rules}metadata:\n  type: {kind}\n"
    (store / f"{name}.md").write_text(f"---\n{head}  originSessionId: demo\n---\n\n{body}\n")
    with (store / "MEMORY.md").open("a", encoding="utf-8") as index:
        index.write(f"- [{name}]({name}.md) — {description}\n")


def stage_file(path: str, content: str = "pass\n") -> None:
    """Create a file and stage it."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content)
    git(Path.cwd(), "add", path)


async def ask_over_mcp(query: str) -> None:
    say(f"Another agent calls lore_search_memories({query!r}) over MCP:")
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


def set_up(repo: Path) -> Path:
    """Make a repository that Claude Code has worked in, and return its store."""
    git(repo.parent, "init", repo)
    os.chdir(repo)
    git(repo, "commit", "--allow-empty", "-m", "Start")
    git(repo, "switch", "-c", BRANCH)
    stage_file("src/auth/token.py")
    git(repo, "commit", "-m", "Refresh tokens")
    (store := store_of(repo)).mkdir(parents=True)
    body = "src/auth/token.py retries once on 401. Next: sign out if the retry fails."
    save(store, "token-refresh", "project", "Token refresh is half done", body)
    body = "A forced push lost work, and an unchecked certificate reached production."
    description = "Never force a push or skip the TLS check"
    save(store, "no-shortcuts", "feedback", description, body, RULES)
    # Lore learns a memory's branch from the transcript of the session that wrote it.
    call = {"type": "tool_use", "name": "Write"}
    call["input"] = {"file_path": str(store / "token-refresh.md")}
    record = {"type": "assistant", "gitBranch": BRANCH, "message": {"content": [call]}}
    (store.parent / "demo.jsonl").write_text(json.dumps(record))
    subprocess.run(["lore", "enforce", "no-shortcuts", "--yes"], check=True, capture_output=True)
    return store


def show_hand_off_and_rules() -> None:
    say("Claude Code stopped here. Codex, or any other agent, gets this page over MCP:")
    show("lore brief")
    say("After `lore enforce no-shortcuts`, that correction stops any agent's commit, and yours:")
    stage_file("src/client.py", "session.get(url, verify=False)\n")
    show("git commit -m 'Fetch the profile'", status=1)
    git(Path.cwd(), "reset", "--hard")


def show_reminders(store: Path) -> None:
    say("An agent is about to run `git push origin --force`, and is refused:")
    answer = send_event("PreToolUse", "Bash", command="git push origin --force")
    print(answer["permissionDecisionReason"].rstrip())
    say("You install the git hooks, and leave the branch.")
    show("lore hooks install")
    show("git switch main")
    say("Claude Code saves one more memory, and you go back to the branch.")
    body = "Strict in src/auth/cookies.py broke the OAuth redirect."
    save(store, "cookie-flags", "feedback", "SameSite must stay Lax", body)
    show(f"git switch {BRANCH}")
    stage_file("src/auth/cookies.py")
    show("git commit -q -m 'Set the cookies'")
    say("An agent reads src/auth/cookies.py, and its hook gives the model this:")
    answer = send_event("PostToolUse", "Read", file_path=os.path.abspath("src/auth/cookies.py"))
    print(answer["additionalContext"], end="")


def show_search_and_history(store: Path) -> None:
    say("You look something up.")
    show("lore list")
    show("lore search why is samesite not strict")
    anyio.run(ask_over_mcp, "what happens on a 401?")
    say("The agent tidies up, and deletes a memory.")
    (store / "cookie-flags.md").unlink()
    show("lore log --limit 2")
    show("lore restore --deleted")
    show("lore show cookie-flags")


def main() -> None:
    with scratch() as folder:
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        # On a busy machine the hooks would otherwise run out of time, and show nothing.
        os.environ.update(LORE_HOOK_SECONDS="600", TERM="xterm-256color", PAGER="cat")
        store = set_up(folder / "widget")
        show_hand_off_and_rules()
        say(SECOND_PART)
        show_reminders(store)
        show_search_and_history(store)


if __name__ == "__main__":
    main()
