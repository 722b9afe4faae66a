"""A `.gitignore` is matched as git matches it."""

import os
import random

from helpers import git, write

from lore_hooks.git import history, ignore
from lore_hooks.git.layout import find_layout


def layout():
    return find_layout(os.getcwd())


def test_ignoring_agrees_with_git(repo):
    rules = ["*.py", "a", "a/", "/a", "b/", "a/*", "a/**", "**/b", "a/**/c.py", "/*.py", "*", "#a"]
    rules += ["?.py", "[a-c].py", "[^c].py", "\\#a", "\\*", "a  ", "b/c.py", "*/", "a\\ ", "**"]
    paths = ["c.py", "a/c.py", "a/b/c.py", "b/a", "b/c.py", "d/a/e", "#a", "*", "a "]
    seeded = random.Random(0)
    cases = list(rules)
    for _ in range(60):
        cases.append("{}\n!{}\n{}".format(*seeded.sample(rules, 3)))
    for text in cases:
        write(repo / ".gitignore", text + "\n")
        asked = "".join(f"./{path}\0" for path in paths)
        answer = git("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, status=None)
        found = [path for path in paths if history.is_ignored(layout(), path)]
        assert "".join(f"./{path}\0" for path in found) == answer.stdout, text


def test_ignore_rules_do_not_backtrack():
    assert not ignore.matches("*a" * 30 + "b", "a" * 200)
    assert not ignore.matches("**/a/" * 30 + "b", "a/" * 200 + "c")


def test_only_a_line_feed_ends_a_rule():
    assert ignore.matches("a\r\nb\r\n", "a")
    assert not ignore.matches("# Built\rb\n", "b")
