"""Imports run one way, and each entry point loads only what it needs."""

import ast
import re
from functools import cache

import pytest
from helpers import BIN, CHECKOUT, git, note, run

PACKAGE = CHECKOUT / "lore_hooks"
# Each part may import itself and the rows above its own.
LAYERS = [
    "__init__ util",
    "git memories edits",
    "state",
    "project",
    "agents search",
    "mirror history semantic",
    "recall",
    "writer cues hooks",
    "installers server sync",
    "doctor",
    "cli",
    "__main__",
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer.split()}


@cache
def imports():
    return list(_imports())


def _imports():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_run_one_way():
    for part, name in imports():
        if name.startswith("lore_hooks.") and name != "lore_hooks.__version__":
            target = name.split(".")[1]
            assert target == part or RANK[target] < RANK[part], f"{part} imports {name}"


@pytest.mark.parametrize(
    ("library", "parts"),
    [
        ("dulwich", {"git"}),
        ("sqlite3", {"mirror", "history", "semantic"}),
        ("numpy", {"semantic"}),
        ("huggingface_hub", {"semantic"}),
        ("subprocess", {"installers", "cues", "cli", "sync"}),
        ("rich", {"cli"}),
        ("click", {"cli"}),
        ("mcp", {"server"}),
    ],
)
def test_each_library_stays_in_its_part(library, parts):
    assert {part for part, name in imports() if name.split(".")[0] == library} == parts


def test_no_other_part_reaches_into_an_agent_or_a_table():
    offered = ("lore_hooks.agents.shared", "lore_hooks.agents.agent.", "lore_hooks.agents.setup")
    offered += ("lore_hooks.agents.linked",)
    for part, name in imports():
        if part != "agents" and name.startswith("lore_hooks.agents."):
            assert name.startswith(offered), f"{part} imports {name}"
        assert part == "state" or ".state._" not in name, f"{part} imports {name}"


def loaded(program, *arguments):
    done = run(BIN / program, *arguments, env={"PYTHONVERBOSE": "1"})
    return set(re.findall(r"(?m)^import '([\w.]+)'", done.stderr))


NEVER = {"mcp", "yaml", "tomlkit", "subprocess", "lore_hooks.writer", "lore_hooks.installers"}
HEAVY = {"click", "dulwich", "sqlite3", "dataclasses"}


def test_idle_hooks_load_next_to_nothing(repo, store):
    note(store, "a")
    git("switch", "--detach")
    (repo / ".git/rebase-merge").mkdir()
    for command in ("post-checkout a b 0", "post-checkout a b 1", "prepare-commit-msg m message"):
        modules = loaded(*f"lore-{command}".split()) - loaded("python", "-c", "import re")
        assert {name for name in modules if not name.startswith("lore_hooks")} == set()
        assert "lore_hooks.hooks.entry" in modules


@pytest.mark.parametrize("command", ["post-checkout a b 1", "prepare-commit-msg m"])
def test_hooks(store, command):
    assert not loaded(*f"lore-{command}".split()) & (NEVER | HEAVY)
    note(store, "a")
    run("lore", "memories")
    assert loaded(*f"lore-{command}".split()) & (NEVER | {"click", "sqlite3"}) == {"sqlite3"}


@pytest.mark.parametrize(
    "command", ["memories", "list -f json", "search a --limit 1", "context --for codex", "show a"]
)
def test_reads_of_an_unchanged_store(store, command):
    note(store, "a")
    run("lore", "memories")
    modules = loaded("lore", *command.split())
    if command.startswith("show"):
        modules -= loaded("python", "-c", "import click")
    assert modules & (NEVER | HEAVY) == {"sqlite3"}


def test_the_architecture_page_accounts_for_every_part():
    page = (CHECKOUT / "docs/architecture.md").read_text()
    for path in PACKAGE.glob("[a-z]*"):
        assert f"| `{path.name}{'/' * path.is_dir()}` |" in page
