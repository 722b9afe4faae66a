"""The `lore` command: its list of subcommands, its entry point and its error boundary."""

import difflib
import io
import os
import sys
from importlib import import_module

import click

from lore_hooks import __version__
from lore_hooks.cli import output
from lore_hooks.util import system
from lore_hooks.util.errors import explain

# The sections of `lore --help`, each with its commands and the modules that define them.
# The command NAME is the function `NAME_command` of its module.
SECTIONS = {
    "Every day": {
        "brief": "brief_command",
        "search": "read_commands",
        "list": "read_commands",
        "show": "read_commands",
        "check": "check_command",
        "remember": "write_commands",
    },
    "Set up": {
        "setup": "setup_commands",
        "doctor": "doctor_command",
        "uninstall": "setup_commands",
    },
    "Read more": {
        "relevant": "read_commands",
        "memories": "read_commands",
    },
    "Correct memories, and enforce them": {
        "edit": "write_commands",
        "forget": "write_commands",
        "review": "review_command",
        "enforce": "enforce_command",
    },
    "Look back, and get memories back": {
        "log": "history_commands",
        "diff": "history_commands",
        "restore": "history_commands",
        "adopt": "history_commands",
    },
    "Go beyond one repository": {
        "projects": "project_commands",
        "link": "project_commands",
        "share": "project_commands",
        "sync": "project_commands",
    },
    "Tune the reminders": {
        "reminders": "reminder_commands",
        "cues": "cues_commands",
        "mute": "reminder_commands",
    },
    "Set up one thing at a time": {
        "hooks": "config_commands",
        "connect": "config_commands",
        "semantic": "config_commands",
        "config": "config_commands",
        "completion": "config_commands",
    },
    "For agents": {
        "context": "agent_commands",
        "mcp": "agent_commands",
    },
}
COMMAND_MODULES = {name: module for names in SECTIONS.values() for name, module in names.items()}

# Commands that people expect from other tools, and the arguments that do that job in lore.
GUESSES = {
    "add": "remember NAME",
    "delete": "forget NAME",
    "disconnect": "connect AGENT --remove",
    "help": "--help",
    "history": "log",
    "init": "setup",
    "install": "setup",
    "ls": "list",
    "remove": "forget NAME",
    "rm": "forget NAME",
    "status": "doctor",
    "unlink": "link PATH --remove",
    "unmute": "mute NAME --undo",
}


class LazyGroup(click.Group):
    """A group that imports a command's module only when the command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMAND_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMAND_MODULES:
            return None
        module = import_module(f"lore_hooks.cli.{COMMAND_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        # Shell completion parses resiliently, and must not fail on an unknown command.
        is_error = name not in COMMAND_MODULES and not ctx.resilient_parsing
        if is_error and (suggestion := _suggest_command(name)):
            ctx.fail(f"No such command {name!r}. Did you mean `lore {suggestion}`?")
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands before the options, which few people need."""
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for name in COMMAND_MODULES)
        for title, names in SECTIONS.items():
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                assert command
                summary = command.get_short_help_str(formatter.width - width - 4)
                rows.append((name.ljust(width), summary))
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`lore COMMAND --help` has examples. To get started, run `lore setup`.",
)
@click.version_option(__version__, prog_name="lore", message="%(prog)s %(version)s")
@click.option("-P", "--no-pager", is_flag=True, help="Do not page long output.")
def lore(no_pager: bool) -> None:
    """Read the memories that coding agents keep about this repository.

    New here? Run `lore setup` in a repository.
    """
    # `output.pager_command` reads --no-pager from click's context.


def main() -> None:
    """Run `lore`. An error becomes one line and exit status 1, unless LORE_DEBUG is set."""
    system.prepare_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = sys.argv[1:]
        _command_for(arguments).main(arguments, prog_name="lore")
    except KeyboardInterrupt:
        output.notice("", "Aborted!")  # This is click's own message for Ctrl-C.
        sys.exit(1)
    except Exception as error:
        if os.environ.get("LORE_DEBUG"):
            raise
        output.notice(f"lore: {explain(error)}")
        sys.exit(1)


def _command_for(arguments: list[str]) -> click.Command:
    """Return the command that parses this line: the lenient one for a hook, otherwise `lore`."""
    if "context" in arguments:
        from lore_hooks.cli import agent_commands  # Like every subcommand, it is loaded on demand.

        if agent_commands.is_hook_invocation(arguments):
            return agent_commands.lenient_hook_command
    return lore


def _suggest_command(name: str) -> str | None:
    """Return the arguments that a mistyped or guessed command probably stands for, if any."""
    matches = difflib.get_close_matches(name.lower(), [*COMMAND_MODULES, *GUESSES], n=1)
    return GUESSES.get(matches[0], matches[0]) if matches else None
