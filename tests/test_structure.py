"""Imports run one way, and each entry point loads only what it needs."""

import ast
import re
from functools import cache

import pytest
from helpers import BIN, CHECKOUT, run, write_memory

PACKAGE = CHECKOUT / "lore_hooks"
# Each part may import itself and the rows above its own.
LAYERS = [
    "__init__ util",
    "masking",
    "git memories",
    "state",
    "project",
    "agents search model_command",
    "mirror history semantic",
    "recall",
    "checks",
    "writer cues",
    "hooks",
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
        ("subprocess", {"git", "installers", "model_command", "cli", "sync", "memories"}),
        ("unidiff", {"search"}),
        ("tree_sitter", {"checks"}),
        ("rich", {"cli"}),
        ("click", {"cli"}),
        ("mcp", {"server"}),
    ],
)
def test_each_library_stays_in_its_part(library, parts):
    assert {part for part, name in imports() if name.split(".")[0] == library} == parts


def test_no_other_part_reaches_into_an_agent_or_a_table():
    offered = ("lore_hooks.agents.shared", "lore_hooks.agents.agent")
    offered += ("lore_hooks.agents.linked",)
    for part, name in imports():
        if part != "agents" and name.startswith("lore_hooks.agents."):
            assert name.startswith(offered), f"{part} imports {name}"
        assert part == "state" or ".state.storage" not in name, f"{part} imports {name}"


def loaded(program, *arguments):
    done = run(BIN / program, *arguments, env={"PYTHONVERBOSE": "1"})
    return set(re.findall(r"(?m)^import '([\w.]+)'", done.stderr))


@pytest.mark.parametrize(
    "command",
    ["post-checkout a b 0", "prepare-commit-msg m merge", "prepare-commit-msg m message"],
)
def test_a_hook_with_nothing_to_do_does_not_open_the_repository(repo, command):
    (repo / ".git/rebase-merge").mkdir()
    modules = loaded(*f"lore-{command}".split())
    assert "lore_hooks.hooks.entry" in modules
    assert "lore_hooks.git.layout" not in modules


@pytest.mark.parametrize(
    "command", ["lore-post-checkout a b 1", "lore-prepare-commit-msg m", "lore search a"]
)
def test_a_read_loads_neither_the_writer_nor_the_server(store, command):
    write_memory(store, "a")
    modules = loaded(*command.split())
    assert "lore_hooks.recall" in modules
    assert not modules & {
        "mcp",
        "tomlkit",
        "tree_sitter",
        "lore_hooks.writer",
        "lore_hooks.installers",
    }


def test_the_architecture_page_accounts_for_every_part():
    page = (CHECKOUT / "docs/architecture.md").read_text()
    for path in set(PACKAGE.glob("[a-z]*")) - {PACKAGE / "py.typed"}:
        assert f"| `{path.name}{'/' * path.is_dir()}` |" in page
