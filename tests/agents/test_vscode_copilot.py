import json
import sys

from agents.sample_stores import ids
from helpers import new_repository, write

from lore_hooks.agents import agent, vscode
from lore_hooks.project import open_project

DESKTOP = "Library/Application Support" if sys.platform == "darwin" else ".config"
MEMORIES = "GitHub.copilot-chat/memory-tool/memories"


def workspace(home, name, address, installation=f"{DESKTOP}/Code", key="folder"):
    folder = home / installation / "User/workspaceStorage" / name
    write(folder / "workspace.json", json.dumps({key: address}))
    write(folder / MEMORIES / "repo/db.md", "Port 5544.")
    write(folder / MEMORIES / "c2Vzc2lvbg/plan.md", "For one chat.")
    return folder


def test_each_workspace_in_the_repository_is_read(home, tmp_path):
    repo = new_repository(tmp_path / "my café")
    remote = repo.as_uri().replace("file://", "vscode-remote://ssh-remote%2Bbox")
    workspace(home, "a", (repo / "api").as_uri())
    workspace(home, "b", repo.as_uri())
    workspace(home, "a", (repo / "api").as_uri(), f"{DESKTOP}/Code - Insiders")
    workspace(home, "c", remote, ".vscode-server/data")
    workspace(home, "far", remote)
    workspace(home, "nested", new_repository(repo / "lib").as_uri())
    endings = [":db", "@a+:db", "@a:db", "@c:db"]
    assert ids(cwd=repo) == [f"vscode-copilot{ending}" for ending in endings]


def test_all_stores_reads_only_the_workspaces_with_a_store(repo, home, monkeypatch):
    first = workspace(home, "a", repo.as_uri())
    workspace(home, "b", "file:///a.code-workspace", key="workspace")
    workspace(home, "c", "file:///a%00b")
    write(first.parent / "no-store/workspace.json", "{}")
    read = []
    real = agent.read_json_string
    monkeypatch.setattr(
        agent, "read_json_string", lambda *given: read.append(given) or real(*given)
    )
    found = vscode.AGENT.all_stores(open_project())
    assert [one.folder for one in found] == [str(repo), None, None]
    assert found[0].store == first / MEMORIES / "repo"
    assert len(read) == 3
