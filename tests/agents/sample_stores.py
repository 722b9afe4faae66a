"""Write a memory as each agent would, and list what lore finds."""

from helpers import lore_json, slug, write, write_memory


def codex(home, name, cwd, body="It needs TZ=UTC. Then more.", version="memories_v2", thread=None):
    head = f"thread_id: {thread or name}\nupdated_at: 2026-12-19T20:31:58+00:00\ncwd: {cwd}\n"
    path = home / ".codex" / version / "rollout_summaries" / f"{name}.md"
    return write(path, f"{head}git_branch: work\n\n# Task {name}\n\n{body}\n")


def gemini(home, name, cwd, body="# Local database\n\nIt listens\non 5544. More."):
    write(home / ".gemini/tmp" / name / ".project_root", str(cwd))
    return write(home / ".gemini/tmp" / name / "memory/db.md", body)


def qwen(home, top, body="A fact."):
    return write_memory(home / ".qwen/projects" / slug(top) / "memory/feedback", "testing", body)


def ids(*arguments, **options):
    return sorted(one["id"] for one in lore_json("memories", *arguments, **options))
