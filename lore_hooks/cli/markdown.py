"""Render a memory's Markdown for a terminal, without losing any of its words."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from lore_hooks.cli import output
from lore_hooks.util import text

# Rendering takes about a second for this many characters. Longer text is printed as it is.
MAX_LENGTH = 100_000

# Without these rules, `<name>` and the like stay as they were written.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable("table")
_PARSER.disable(["entity", "escape", "image", "reference"])
# The theme uses only the terminal's own colours, so that it works on a light background too.
_THEME = Theme({"markdown.code": "cyan", "markdown.code_block": "cyan"})


def render_lines(source: str, indent: int) -> Iterator[str]:
    """Yield the rendered lines, wrapped to the terminal and indented by `indent` spaces."""
    source = text.printable(source)
    if len(source) > MAX_LENGTH:
        for line in source.split("\n"):
            yield " " * indent + line
        return
    console = Console(width=max(output.columns() - indent, 20), theme=_THEME)
    for segments in console.render_lines(_MemoryMarkdown(source), pad=False):
        while segments and not segments[-1].text.strip():
            segments.pop()
        pieces = []
        for piece, style, _ in segments:
            if style and output.has_colour():
                piece = style.render(piece)
            pieces.append(piece)
        yield (" " * indent + "".join(pieces)).rstrip()


class _Heading(markdown.Heading):
    """A heading that is left-aligned and underlined."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain, style="bold underline")


class _Code(markdown.CodeBlock):
    """A code block that is indented, with no syntax highlighting."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Padding(Text(self.text.plain.rstrip(), style="cyan"), (0, 0, 0, 4), expand=False)


class _Table(markdown.TableElement):
    """A table that wraps long cells instead of truncating them."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _MemoryMarkdown(markdown.Markdown):
    """Rich's Markdown with this module's parser and elements."""

    elements: ClassVar = markdown.Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
    }

    def __init__(self, source: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _PARSER.parse(source)
        for block in self.parsed:
            _keep_literal_markup(block.children or [])


def _keep_literal_markup(tokens: list[Token]) -> None:
    """Change the tokens in place where strict Markdown would distort what the author meant."""
    shown = [token for token in tokens if token.type != "text" or token.content]
    for token, following in zip_longest(shown, shown[1:]):
        # Underscores stay, because `__init__.py` is a name and not emphasis.
        if token.markup in ("_", "__") and token.nesting:
            token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
        # Agents begin a line with **Why:** and no blank line before it.
        if token.type == "softbreak" and following and following.markup == "**":
            token.type = "hardbreak"
