"""The server stays in its folder when the client changes to another worktree."""

import pytest
from helpers import call, git, new_repository, server, write
from mcp.types import ListRootsResult, Root

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("starts_in_worktree", [False, True])
async def test_the_server_follows_the_client(repo, tmp_path, mode, starts_in_worktree):
    first, later = repo / ".claude/worktrees/first", tmp_path / "later"
    other = new_repository(tmp_path / "other")
    open_folders = []

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in open_folders])

    async def follows(client, *folders, **arguments):
        """Return whether the server sees the one checkout that has an unstaged change."""
        open_folders[:] = folders
        return "unstaged" in (await call(client, "lore_relevant_memories", **arguments))["used"]

    if starts_in_worktree:
        git("worktree", "add", first)
    start = first if starts_in_worktree else repo
    changed = repo if starts_in_worktree else later
    async with server(cwd=start, list_roots_callback=roots, mode=mode) as client:
        assert not await follows(client, start)
        git("worktree", "add", later)
        write(changed / "README.md", "Changed.\n")
        write(other / "README.md", "Changed.\n")
        assert await follows(client, changed)
        assert await follows(client, other, changed, start)
        assert await follows(client, changed, project_path=".")
        assert not await follows(client, changed, project_path=str(start))
        assert not await follows(client, start, changed)
        assert not await follows(client, other)
        assert not await follows(client)
