"""The docs stay in step with the code."""

import re
import runpy

import click
import pytest
import yaml
from helpers import CHECKOUT

from lore_hooks import agents
from lore_hooks.cli.main import lore
from lore_hooks.installers import connect, pre_commit_config
from lore_hooks.server import app
from lore_hooks.state import settings

EDITORS = ["cursor", "vscode"]
AGENTS = [name for name in agents.CONNECTABLE if name not in EDITORS]
PAGES = [
    *(CHECKOUT / name for name in ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"]),
    CHECKOUT / "benchmarks/labels/README.md",
    *sorted((CHECKOUT / "docs").rglob("*.md")),
]
CODE_BLOCK = re.compile(r"(?ms)^ *```.*?^ *```")


def section(page, heading):
    text = (CHECKOUT / page).read_text()
    return re.split(r"(?m)^## ", text.partition(heading + "\n")[2])[0]


def rows(text):
    """A table's rows, by the code that they start with."""
    return {match[1]: match[0] for match in re.finditer(r"(?m)^\| `([^`]+)`.*", text)}


def commands(group, name):
    context = click.Context(group)
    for child in group.list_commands(context):
        command = group.get_command(context, child)
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} {child}")
            if command.invoke_without_command:
                yield f"{name} {child}", command
        else:
            yield f"{name} {child}", command


def test_the_command_reference_is_up_to_date():
    generator = runpy.run_path(str(CHECKOUT / "docs/generate_commands.py"))
    on_disk = generator["PAGE"].read_text(encoding="utf-8")
    assert on_disk == generator["page"](), "docs/reference/commands.md is stale: run `make docs`."


def test_every_command_and_option():
    page = (CHECKOUT / "docs/reference/commands.md").read_text()
    documented = {
        entry.partition("\n")[0]: set(re.findall(r"(?m)^- `(?:-\w, )?(--[a-z-]+)", entry))
        for entry in page.split("\n### ")[1:]
    }
    assert documented == {
        name: {flag for param in command.params for flag in param.opts if flag[:2] == "--"}
        - {"--project"}
        for name, command in commands(lore, "lore")
    }


def test_every_setting():
    table = rows(section("docs/reference/settings.md", "## Settings"))
    assert set(table) == set(settings.SETTINGS)


def test_every_hook_id():
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    block = section("README.md", "## With pre-commit").split("```")[1].removeprefix("yaml")
    pasted = yaml.safe_load(block)["repos"][0]["hooks"]
    assert [h["id"] for h in pasted] == pre_commit_config.HOOK_IDS
    guide = section("docs/guides/working-as-a-team.md", "## With pre-commit")
    block = guide.split("```")[1].removeprefix("yaml")
    pasted += yaml.safe_load(block)["repos"][0]["hooks"]
    assert [h["id"] for h in manifest] == [h["id"] for h in pasted]


@pytest.mark.anyio
async def test_every_tool_and_argument():
    table = rows(section("docs/reference/agents.md", "## MCP tools"))
    documented = {
        name: set(re.findall(r"`(\w+)`", row.split("|")[2])) for name, row in table.items()
    }
    tools = await app.build(allow_write=True).list_tools()
    assert documented == {tool.name: set(tool.input_schema["properties"]) for tool in tools}


def test_every_agent_and_source():
    assert list(connect.setups(settings.load(None))) == AGENTS
    assert list(rows(section("docs/reference/agents.md", "## Connecting"))) == [*AGENTS, "cursor"]
    assert list(rows(section("docs/reference/stores.md", "## Other agents"))) == agents.SOURCES[1:]


def test_every_kind_of_finding():
    table = section("docs/reference/stores.md", "## What the doctor finds")
    documented = re.findall(r"`(\w+)`", "".join(row.split("|")[1] for row in rows(table).values()))
    source = "".join(path.read_text() for path in (CHECKOUT / "lore_hooks/doctor").glob("*.py"))
    assert set(documented) == set(re.findall(r'Finding\(\s*"(\w+)"', source))


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", CODE_BLOCK.sub("", page.read_text()))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_somewhere(page):
    prose = CODE_BLOCK.sub("", page.read_text())
    for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_pages_that_the_code_names_exist():
    for path in (CHECKOUT / "lore_hooks").rglob("*.py"):
        # A path in backticks is an example of what a memory might say.
        for page in re.findall(r"(?<!`)docs/[\w/-]+\.md", path.read_text()):
            assert (CHECKOUT / page).exists(), f"{path} names {page}"
