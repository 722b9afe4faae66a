"""Run the demo in a terminal, and draw its opening scenes as the README's picture."""

import io
import sys
from pathlib import Path

import pexpect
from demo import SECOND_PART
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

COLUMNS = 96
# Rich's own template loads a font from the web, which GitHub does not allow an image to do.
TEMPLATE = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font-family: "DejaVu Sans Mono", monospace; font-size: {char_height}px }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


def record_demo() -> str:
    """Return the whole demo's output, with its colours."""
    arguments = [str(Path(__file__).with_name("demo.py"))]
    demo = pexpect.spawn(sys.executable, arguments, dimensions=(100, COLUMNS), timeout=None)
    output = demo.read().decode().replace("\r\n", "\n")
    if demo.wait():
        raise SystemExit(f"The demo failed:\n{output}")
    return output


def draw(output: str) -> str:
    opening = Text.from_ansi(output[: output.index(f"\n# {SECOND_PART}")].replace("\n", "", 1))
    opening.rstrip()
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(opening)
    return console.export_svg(title="", theme=MONOKAI, code_format=TEMPLATE, unique_id="lore")


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(draw(record_demo()), encoding="utf-8")
