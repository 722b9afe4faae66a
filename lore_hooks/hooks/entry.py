"""The two git hooks. Most calls have nothing to do, and end here before anything is imported."""

import os
import sys

from lore_hooks.hooks.git import message, script
from lore_hooks.util import deadline


def post_checkout(argv: list[str] | None = None) -> int:
    return _run("post-checkout", argv)


def prepare_commit_msg(argv: list[str] | None = None) -> int:
    return _run("prepare-commit-msg", argv)


def _run(stage: str, argv: list[str] | None) -> int:
    if argv is None:
        argv = sys.argv[1:]
    try:
        with deadline.Watchdog():
            _dispatch(stage, argv)
    except Exception as error:
        from lore_hooks.hooks.git import display

        display.print_error(error)
    return 0


def _dispatch(stage: str, argv: list[str]) -> None:
    if argv[:1] in (["-h"], ["--help"]):
        print(f"lore-{stage} takes the arguments of git's {stage} hook. See `lore hooks`.")
        return
    if _left_to_plain_hook(stage):
        return
    if stage == "post-checkout":
        _post_checkout(argv)
    else:
        _prepare_commit_msg(argv)


def _left_to_plain_hook(stage: str) -> bool:
    """With both routes installed, the copy that pre-commit runs does nothing."""
    if not os.environ.get("PRE_COMMIT") or os.environ.get(script.ROUTE_VARIABLE):
        return False

    from lore_hooks.git.layout import find_layout

    return script.will_run(f"{find_layout(os.getcwd()).common_dir}/hooks/{stage}")


def _post_checkout(argv: list[str]) -> None:
    # Git passes "1" for a branch checkout. pre-commit passes git's arguments as variables.
    checkout_type = os.environ.get("PRE_COMMIT_CHECKOUT_TYPE")
    if len(argv) > 2:
        checkout_type = argv[2]
    if checkout_type != "1" or script.is_silenced():
        return

    from lore_hooks.util import deadline

    with deadline.hard_limit():
        from lore_hooks.hooks.git import checkout

        checkout.run()


def _is_rebase_step() -> bool:
    """Tell a rebase without opening the repository, since it runs the hook for every commit."""
    # Git starts a hook at the top of the working tree, and sets GIT_DIR in a linked worktree.
    return os.path.isdir(os.path.join(os.environ.get("GIT_DIR", ".git"), "rebase-merge"))


def _prepare_commit_msg(argv: list[str]) -> None:
    # pre-commit passes no file if the user's `files:` filter excludes it.
    path = None
    if argv:
        path = argv[0]
    source = os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "")
    # Lefthook leaves its placeholder in the command when git passes no source.
    if len(argv) > 1 and argv[1] != "{2}":
        source = argv[1]
    if path:
        message.remove_reminder(path)
    if source in ("merge", "squash") or script.is_silenced() or _is_rebase_step():
        return

    from lore_hooks.util import deadline

    with deadline.hard_limit():
        from lore_hooks.hooks.git import commit

        commit.run(
            path,
            # Comments are safe only in a file that git wrote itself and will open in an editor.
            can_add_comments=not source and os.environ.get("GIT_EDITOR") != ":",
            # Git says "message" for -m and -F, and "commit" for -c, -C and --amend.
            has_message=source in ("message", "commit"),
        )
