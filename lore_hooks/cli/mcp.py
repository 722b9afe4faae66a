"""lore mcp."""

import click


@click.group()
def mcp() -> None:
    """The MCP server."""


@mcp.command()
@click.option("--allow-write", is_flag=True, help="Add the tool memory_write.")
def serve(allow_write: bool) -> None:
    """Serve the memories over standard input and output.

    Agents start this themselves: see `lore connect`.
    """
    from lore_hooks.server.app import build

    build(allow_write=allow_write).run()
