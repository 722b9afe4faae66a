"""The list of subcommands, for click."""

import os
from importlib import import_module

import click

from lore_hooks import __version__

# The command NAME is the function NAME in cli/NAME.py, which is imported only when it is used.
SECTIONS = {
    "Get started": ["setup", "doctor", "uninstall"],
    "Find and read notes": ["list", "search", "show", "relevant", "memories"],
    "Write and correct notes": ["remember", "edit", "forget", "review"],
    "Look back, and get notes back": ["log", "diff", "restore", "adopt"],
    "Go beyond one repository": ["projects", "link", "share", "sync"],
    "Tune the reminders": ["reminders", "cues", "mute"],
    "Set up one thing at a time": ["hooks", "connect", "semantic", "config", "completion"],
    "For agents": ["context", "mcp"],
}
COMMANDS = [name for names in SECTIONS.values() for name in names]


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"lore_hooks.cli.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for name in COMMANDS)
        for title, names in SECTIONS.items():
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                assert command
                summary = command.get_short_help_str(formatter.width - width - 4)
                rows.append((name.ljust(width), summary))
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="lore", message="%(prog)s %(version)s")
@click.option("-P", "--no-pager", is_flag=True, help="Do not page long output.")
def lore(no_pager: bool) -> None:
    """Read the notes that coding agents keep about this repository.

    \b
    lore setup                  install the hooks and connect your agents
    lore list                   what has been noted?
    lore search why pin rust    find one note
    """
    if no_pager:
        os.environ["LORE_PAGER"] = ""
