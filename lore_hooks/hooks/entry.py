"""The entry points of the git hooks. They exit with status 0, unless a rule stops a commit.

Most calls have nothing to do, so the rest of lore is imported only after checking for that.
"""

import os
import sys

from lore_hooks.hooks.git import message, script
from lore_hooks.util import deadline

# Running out of time lets a commit through, so commit-msg gets longer than a reminder does.
ENFORCING_SECONDS = 10
_UNCHECKED = "the enforced rules were not checked, so the commit goes ahead"


def post_checkout(argv: list[str] | None = None) -> int:
    """Run `lore-post-checkout`, which shows a summary after a branch switch."""
    return _run("post-checkout", argv)


def prepare_commit_msg(argv: list[str] | None = None) -> int:
    """Run `lore-prepare-commit-msg`, which shows the memories about the staged change."""
    return _run("prepare-commit-msg", argv)


def _run(stage: str, argv: list[str] | None) -> int:
    try:
        with deadline.Watchdog():
            _dispatch(stage, sys.argv[1:] if argv is None else argv)
    except Exception as error:
        from lore_hooks.hooks.git import display

        display.print_error(error)
    return 0


def _dispatch(stage: str, argv: list[str]) -> None:
    if argv[:1] in (["-h"], ["--help"]):
        print(f"lore-{stage} takes the arguments of git's {stage} hook. See `lore hooks`.")
        print("With --memories FOLDER, it reads that folder besides your own memories.")
        return
    memories, argv = _take_memories_option(argv)
    # The plain hook does not know the folder, and a second commit hook repeats no reminder.
    if (memories is None or stage == "post-checkout") and _left_to_plain_hook(stage):
        return
    if stage == "post-checkout":
        _post_checkout(argv, memories)
    else:
        _prepare_commit_msg(argv, memories)


def _take_memories_option(argv: list[str]) -> tuple[str | None, list[str]]:
    """Return the folder that `--memories` names, if any, and the arguments that came from git."""
    for at, word in enumerate(argv):
        if word == "--memories":
            return "".join(argv[at + 1 : at + 2]), argv[:at] + argv[at + 2 :]
        if word.startswith("--memories="):
            return word.partition("=")[2], argv[:at] + argv[at + 1 :]
    return None, argv


def _is_run_by_pre_commit() -> bool:
    return bool(os.environ.get("PRE_COMMIT")) and not os.environ.get(script.ROUTE_VARIABLE)


def _has_opted_out() -> bool:
    """Return whether pre-commit started this run for a person who has turned lore off there."""
    if not _is_run_by_pre_commit():
        return False

    from lore_hooks.git import commands
    from lore_hooks.git.layout import find_layout

    return commands.is_config_false(find_layout(os.getcwd()), script.PRE_COMMIT_SWITCH)


def _left_to_plain_hook(stage: str) -> bool:
    """Return whether pre-commit started this run although a plain git hook also runs lore."""
    if not _is_run_by_pre_commit():
        return False

    from lore_hooks.git.layout import find_layout

    return script.will_run(f"{find_layout(os.getcwd()).common_dir}/hooks/{stage}")


def _post_checkout(argv: list[str], memories: str | None) -> None:
    # Git passes "1" for a branch checkout. pre-commit passes git's arguments as variables.
    checkout_type = argv[2] if len(argv) > 2 else os.environ.get("PRE_COMMIT_CHECKOUT_TYPE")
    if checkout_type != "1" or script.is_silenced():
        return

    with deadline.hard_limit():
        if _has_opted_out():
            return

        from lore_hooks.hooks.git import checkout

        checkout.run(memories)


def _prepare_commit_msg(argv: list[str], memories: str | None) -> None:
    # pre-commit passes no file if the user's `files:` filter excludes it.
    path = argv[0] if argv else None
    source = os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "")
    # Lefthook leaves its placeholder in the command when git passes no source.
    if len(argv) > 1 and argv[1] != "{2}":
        source = argv[1]
    if path:
        message.remove_reminder(path)
    if source in ("merge", "squash") or script.is_silenced() or _is_rebase_step():
        return

    with deadline.hard_limit():
        if _has_opted_out():
            return

        from lore_hooks.hooks.git import commit

        commit.run(
            path,
            # Comments are safe only in a file that git wrote itself and will open in an editor.
            can_add_comments=not source and os.environ.get("GIT_EDITOR") != ":",
            # Git says "message" for -m and -F, and "commit" for -c, -C and --amend.
            has_message=source in ("message", "commit"),
            memories=memories,
        )


def _is_rebase_step() -> bool:
    """Return whether a rebase is in progress.

    A rebase runs the hook for every commit, so this avoids opening the repository.
    """
    # Git starts a hook at the top of the working tree, and sets GIT_DIR in a linked worktree.
    return os.path.isdir(os.path.join(os.environ.get("GIT_DIR", ".git"), "rebase-merge"))


def commit_msg(argv: list[str] | None = None) -> int:
    """Run `lore-commit-msg`, which stops a commit that breaks an enforced rule."""
    argv = sys.argv[1:] if argv is None else argv
    if argv[:1] in (["-h"], ["--help"]):
        print("lore-commit-msg takes the argument of git's commit-msg hook. See `lore enforce`.")
        return 0
    if script.is_silenced():
        return 0
    watchdog = deadline.Watchdog(ENFORCING_SECONDS, f"lore: {_UNCHECKED}: out of time\n".encode())
    try:
        with watchdog, deadline.hard_limit(ENFORCING_SECONDS):
            from lore_hooks.hooks.git import rules

            lines, fault = rules.refusal(argv[0] if argv else None), None
    except Exception as error:
        lines, fault = [], error

    from lore_hooks.hooks.git import display

    if fault:
        display.print_error(fault, f"{_UNCHECKED}: ")
    display.print_lines(lines)
    return script.REFUSED if lines else 0


def check(argv: list[str] | None = None) -> int:
    """Run `lore-check`. It has no time limit, because running out of time would pass a commit."""
    argv = sys.argv[1:] if argv is None else argv
    if script.is_silenced():
        return 0
    try:
        if _has_opted_out():
            # pre-commit prints "Passed" all the same.
            print("lore: not checked, because you turned lore's hooks off", file=sys.stderr)
            return 0

        from lore_hooks.hooks.git import team_check

        return team_check.run(argv)
    except Exception as error:
        from lore_hooks.hooks.git import display

        display.print_error(error, "the rules were not checked: ")
        return 1 if "--strict" in argv else 0
