"""The two git hooks. Most calls have nothing to do, and end here before anything is imported."""

import os
import sys

from lore_hooks.git import refs
from lore_hooks.git.layout import Layout, find_layout
from lore_hooks.hooks import deadline
from lore_hooks.hooks.git import message, script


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
        from lore_hooks.hooks import output

        output.complain(error)
    return 0


def _dispatch(stage: str, argv: list[str]) -> None:
    if argv[:1] in (["-h"], ["--help"]):
        print(f"lore-{stage} takes the arguments of git's {stage} hook. See `lore hooks`.")
        return
    layout = find_layout(os.getcwd())
    if _left_to_plain_hook(layout, stage):
        return
    if stage == "post-checkout":
        _post_checkout(layout, argv)
    else:
        _prepare_commit_msg(layout, argv)


def _left_to_plain_hook(layout: Layout, stage: str) -> bool:
    """With both routes installed, the copy that pre-commit runs does nothing."""
    if not os.environ.get("PRE_COMMIT") or os.environ.get(script.ROUTE_VARIABLE):
        return False
    return script.will_run(f"{layout.common_dir}/hooks/{stage}")


def _post_checkout(layout: Layout, argv: list[str]) -> None:
    # Git passes "1" for a branch checkout. pre-commit passes git's arguments as variables.
    checkout_type = os.environ.get("PRE_COMMIT_CHECKOUT_TYPE")
    if len(argv) > 2:
        checkout_type = argv[2]
    if checkout_type != "1" or script.is_silenced():
        return
    branch = refs.current_branch(layout)
    if not branch:
        return

    from lore_hooks.hooks import work

    with work.begun():
        from lore_hooks.hooks.git import checkout

        checkout.run(branch)


def _prepare_commit_msg(layout: Layout, argv: list[str]) -> None:
    # pre-commit passes no file if the user's `files:` filter excludes it.
    path = None
    if argv:
        path = argv[0]
    source = os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "")
    if len(argv) > 1:
        source = argv[1]
    if path:
        message.remove_reminder(path)
    if not layout.git_dir or source in ("merge", "squash"):
        return
    if script.is_silenced() or refs.is_replaying(layout):
        return

    from lore_hooks.hooks import work

    # Git says "message" for -m and -F, and "commit" for -c, -C and --amend.
    written = None
    if source in ("message", "commit"):
        written = path
    # Comments are safe only in a file that git wrote itself and will open in an editor.
    if source or os.environ.get("GIT_EDITOR") == ":":
        path = None
    with work.begun():
        from lore_hooks.hooks.git import commit

        commit.run(path, written)
