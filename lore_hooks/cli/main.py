"""The `lore` command: its list of subcommands, its entry point and its error boundary."""

import io
import os
import sys
from importlib import import_module

import click

from lore_hooks import __version__
from lore_hooks.cli import output
from lore_hooks.util import system
from lore_hooks.util.errors import explain

SECTIONS = {
    "Get started": ["setup", "doctor", "uninstall"],
    "Find and read memories": ["list", "search", "show", "relevant", "memories"],
    "Write and correct memories": ["remember", "edit", "forget", "review"],
    "Look back, and get memories back": ["log", "diff", "restore", "adopt"],
    "Go beyond one repository": ["projects", "link", "share", "sync"],
    "Tune the reminders": ["reminders", "cues", "mute"],
    "Set up one thing at a time": ["hooks", "connect", "semantic", "config", "completion"],
    "For agents": ["context", "mcp"],
}
COMMANDS = [name for names in SECTIONS.values() for name in names]
# The command NAME is the function `NAME_command` in one of these, imported only when it is used.
MODULES = {
    "setup_commands": ["setup", "uninstall"],
    "doctor_command": ["doctor"],
    "read_commands": ["list", "memories", "search", "show", "relevant"],
    "write_commands": ["remember", "edit", "forget"],
    "review_command": ["review"],
    "history_commands": ["log", "diff", "restore", "adopt"],
    "project_commands": ["projects", "link", "share", "sync"],
    "reminder_commands": ["reminders", "cues", "mute"],
    "config_commands": ["hooks", "connect", "semantic", "config", "completion"],
    "agent_commands": ["context", "mcp"],
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module_name, names in MODULES.items():
            if cmd_name in names:
                module = import_module(f"lore_hooks.cli.{module_name}")
                command: click.Command = getattr(module, f"{cmd_name}_command")
                return command
        return None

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
    """Read the memories that coding agents keep about this repository.

    \b
    lore setup                  install the hooks and connect your agents
    lore list                   what has been noted?
    lore search why pin rust    find one memory
    """
    if no_pager:
        os.environ["LORE_PAGER"] = ""


def _command_for(arguments: list[str]) -> click.Command:
    """Return the command that parses this line: the lenient one for a hook, otherwise `lore`."""
    if "context" in arguments:
        from lore_hooks.cli import agent_commands  # Like every subcommand, it is loaded on demand.

        if agent_commands.is_hook_invocation(arguments):
            return agent_commands.lenient_hook_command
    return lore


def main() -> None:
    system.prepare_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = sys.argv[1:]
        _command_for(arguments).main(arguments, prog_name="lore")
    except KeyboardInterrupt:
        output.notice("", "Aborted!")  # As click says it.
        sys.exit(1)
    except Exception as error:
        if os.environ.get("LORE_DEBUG"):
            raise
        output.notice(f"lore: {explain(error)}")
        sys.exit(1)
