"""The hook `lore-check`, which runs `lore check` under pre-commit.

pre-commit does not tell a hook its stage, so the arguments and the environment have to.
"""

import argparse
import os
from collections.abc import Sequence

from lore_hooks.checks import breaches, in_force
from lore_hooks.checks.breaches import Result
from lore_hooks.checks.in_force import MemoryRule
from lore_hooks.git import commands
from lore_hooks.hooks.git import display, rules
from lore_hooks.memories.rules import MESSAGE
from lore_hooks.project import Project, find_memory_folder, locate
from lore_hooks.search import git_changes
from lore_hooks.util import text
from lore_hooks.util.errors import LoreError

MAX_FINDINGS = 100


def run(argv: Sequence[str]) -> int:
    """Print the findings, and return the exit status."""
    arguments = _parse(argv)
    layout = locate(None)
    folder = None
    if arguments.memories is not None:
        try:
            folder = find_memory_folder(layout, arguments.memories, is_alone=True)
        except LoreError as error:
            # This is a mistake in the config, not a fault of lore's, and must not show as "Passed".
            display.print_error(error)
            return 1
    project = Project(layout, outbound=True, memory_folder=folder)
    loaded, is_team_rule_invalid = in_force.load_for_check(project)
    findings, gaps = _check(project, loaded, arguments.files)
    if is_team_rule_invalid:
        gaps.append("a rule is invalid")
    display.print_lines([text.one_line(f"lore: warning: {one}") for one in project.warnings])
    rules.report_gaps(gaps)
    display.print_lines(rules.describe(findings, MAX_FINDINGS, mark_enforced=True))
    if any(one.enforced for one in findings) or (arguments.strict and (findings or gaps)):
        display.print_lines(["To override this once, set SKIP=lore-check."])
        return 1
    return 0


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="lore-check",
        description="Check the staged change, or the commit message, against the memories' rules.",
        allow_abbrev=False,
    )
    parser.add_argument("--memories", metavar="FOLDER", help="read it in place of your memories")
    parser.add_argument("--strict", action="store_true", help="fail for any broken rule")
    parser.add_argument("files", nargs="*", metavar="FILE", help="git's commit message file")
    return parser.parse_args(argv)


def _check(project: Project, loaded: Sequence[MemoryRule], files: Sequence[str]) -> Result:
    """Check one of three things: pre-commit's range, the message, or the staged change."""
    old, new = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    if old and new:
        change = git_changes.from_range(project, f"{old}...{new}", lines=False)
        return breaches.in_change(project, loaded, change)
    if len(files) == 1 and not _is_in_commit(project, files[0]):
        about_messages = [one for one in loaded if one.rule.trigger == MESSAGE]
        return rules.find_broken(project, about_messages, files[0])
    return rules.find_broken(project, loaded, None)


def _is_in_commit(project: Project, file: str) -> bool:
    """Return whether git tracks the file or is about to, which is never so for a message."""
    path = project.path_in_checkout(os.path.abspath(file))
    if not path:
        return False
    staged = commands.compare_index(project.layout, os.environ.get("GIT_INDEX_FILE"))
    return path in commands.get_changed_paths(project.layout, staged) or bool(
        commands.get_tracked_files(project.layout, f":(literal){path}")
    )
