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
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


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
    table = rows(section("docs/commands.md", "# Commands and settings"))
    documented = {
        re.match(r"[a-z ]+", usage)[0].strip(): set(re.findall(r"--[a-z-]+", row))
        for usage, row in table.items()
    }
    assert documented == {
        name: {flag for param in command.params for flag in param.opts if flag[:2] == "--"}
        - {"--project"}
        for name, command in commands(lore, "lore")
    }


def test_every_setting():
    table = rows(section("docs/commands.md", "## Settings"))
    assert {key for key in table if not key.startswith("LORE_")} == set(settings.SETTINGS)


def test_every_hook_id():
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    block = section("README.md", "## With pre-commit").split("```")[1].removeprefix("yaml")
    pasted = yaml.safe_load(block)["repos"][0]["hooks"]
    assert [h["id"] for h in pasted] == pre_commit_config.HOOK_IDS
    block = section("docs/team.md", "## With pre-commit").split("```")[1].removeprefix("yaml")
    pasted += yaml.safe_load(block)["repos"][0]["hooks"]
    assert [h["id"] for h in manifest] == [h["id"] for h in pasted]


@pytest.mark.anyio
async def test_every_tool_and_argument():
    table = rows(section("docs/agents.md", "## MCP tools"))
    documented = {
        name: set(re.findall(r"`(\w+)`", row.split("|")[2])) for name, row in table.items()
    }
    tools = await app.build(allow_write=True).list_tools()
    assert documented == {tool.name: set(tool.input_schema["properties"]) for tool in tools}


def test_every_agent_and_source():
    assert list(connect.setups(settings.load(None))) == AGENTS
    assert list(rows(section("docs/agents.md", "## Connecting"))) == [*AGENTS, "cursor"]
    assert list(rows(section("docs/stores.md", "## Other agents"))) == agents.SOURCES[1:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", page.read_text()):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / file if file else page).read_text())
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
