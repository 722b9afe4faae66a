"""Find the simple commands in a shell line, and match a rule's command against them.

The line is only parsed, by tree-sitter's grammar for bash. Nothing in it is run or expanded.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from lore_hooks.checks import patterns

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_BYTES = 256 * 1024
# How many levels of commands within commands are read, as in `sudo bash -c` or `$(…)`.
MAX_DEPTH = 8
# In a rule, a longer word after one dash is an option of its own, as in `find -delete`.
MAX_BUNDLE = 4

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# The programs that run the command which follows, each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group", "--chdir"),
    "doas": ("-u",),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "command": (),
    "exec": (),
    "nohup": (),
    "time": (),
    "nice": ("-n",),
    "timeout": ("-k", "-s"),
    "xargs": ("-I", "-n", "-P", "-L", "-d"),
    "npx": ("-p", "--package"),
}
_SHELLS = ("sh", "bash", "dash", "zsh")
_GIT_MESSAGE = re.compile(r"(?s)(-[a-ln-z]{0,4}m|--message)=?(.*)")
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


class Command(NamedTuple):
    """One simple command, with its words unquoted."""

    assignments: Sequence[str]
    # Without its folder or `.exe`.
    program: str
    arguments: Sequence[str]
    # The command as it was written, and the comment after it.
    source: str
    comment: str = ""


class _Arguments(NamedTuple):
    flags: list[str]
    operands: list[str]
    # How many operands at the start may be the values of options, and not the subcommand.
    leading_values: int


def commands(line: str, depth: int = 0) -> Iterator[Command]:
    """Yield each command that the line runs. Both a wrapper and what it wraps are yielded."""
    # These are slow to import, and most checks have no command to read.
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    parser = Parser(Language(tree_sitter_bash.language()))
    tree = parser.parse(line.encode(errors="replace")[:MAX_BYTES])
    # A node's `parent` and `next_sibling` search from the root, which overflows the C stack in a
    # deep tree. So each node is visited through its parent.
    parents: list[tuple[Node, int, list[Node]]] = [(tree.root_node, depth, [])]
    while parents:
        parent, level, late_words = parents.pop()
        children = parent.named_children
        for node, following in zip_longest(children, children[1:]):
            late = [] if following else late_words
            if parent.type == "redirected_statement" and node == children[0]:
                late = _words_after_redirections(children[1:])
            if node.type == "command":
                own = [one for one in node.named_children if not one.type.endswith("redirect")]
                words = [_unquote(one) for one in own + late]
                comment = _text(following) if following and following.type == "comment" else ""
                yield from _unwrap(_command(words, _text(node), comment), level)
                if level < MAX_DEPTH:
                    parents.append((node, level + 1, []))
            else:
                parents.append((node, level, late))


def matches(pattern: str, command: Command) -> bool:
    """Return whether the command does what the pattern says, whatever else it has."""
    rule = _command(shlex.split(pattern), pattern)
    if not patterns.matches_word(rule.program, command.program):
        return False
    if not all(_has(one, command.assignments) for one in rule.assignments):
        return False
    wanted, given = _sort_arguments(rule), _sort_arguments(command)
    if not all(_has_flag(flag, given.flags) for flag in wanted.flags):
        return False
    # `git stash push` is no `git push`.
    has_subcommand = wanted.operands and rule.arguments[0] == wanted.operands[0]
    if has_subcommand and not _has(wanted.operands[0], given.operands[: given.leading_values + 1]):
        return False
    remaining = iter(given.operands)
    return all(
        any(patterns.matches_word(one, word) for word in remaining) for one in wanted.operands
    )


def _words_after_redirections(redirections: Sequence["Node"]) -> list["Node"]:
    """Return the last command's words that the grammar gives to a redirection, as in `a >b c`."""
    words = []
    for redirection in redirections:
        words += redirection.children_by_field_name("destination")[1:]
        words += redirection.children_by_field_name("argument")
    return words


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unquote(word: "Node") -> str:
    written = _text(word)
    try:
        return " ".join(shlex.split(written)) if re.search(r"""['"\\]""", written) else written
    except ValueError:
        return written


def _command(words: Sequence[str], source: str, comment: str = "") -> Command:
    start = next((at for at, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    program = re.split(r"[/\\]", "".join(words[start : start + 1]))[-1].removesuffix(".exe")
    return Command(words[:start], program, words[start + 1 :], source, comment)


def _unwrap(command: Command, depth: int) -> Iterator[Command]:
    """Yield the command, and then whatever it runs."""
    yield command
    words = command.arguments
    if depth >= MAX_DEPTH:
        return
    if command.program == "eval":
        yield from commands(" ".join(words), depth + 1)
    elif command.program in _SHELLS:
        for at, word in enumerate(words[:-1]):
            if _has_flag("-c", [word]):
                yield from commands(words[at + 1], depth + 1)
                return
    # `command -v git` only looks the program up.
    elif command.program in _WRAPPERS and (command.program, *words[:1]) != ("command", "-v"):
        at = 0
        while at < len(words) and words[at].startswith("-"):
            at += 2 if words[at] in _WRAPPERS[command.program] else 1
        if command.program == "timeout":
            at += 1  # Its duration comes before the command.
        inner = _command([*command.assignments, *words[at:]], command.source, command.comment)
        yield from _unwrap(inner, depth + 1)


def _sort_arguments(command: Command) -> _Arguments:
    flags: list[str] = []
    operands: list[str] = []
    leading_values = 0
    may_be_value = False
    words = iter(command.arguments)
    for word in words:
        if word == "--":
            flags.append(word)
            operands += words
        elif command.program == "git" and (message := _GIT_MESSAGE.fullmatch(word)):
            # A message is no flag, whatever it starts with.
            flags.append(message[1])
            operands += [message[2]] if message[2] else islice(words, 1)
        elif word.startswith("-") and word != "-":
            flag, equals, value = word.partition("=")
            flags.append(flag)
            if equals:
                leading_values += len(operands) == leading_values
                operands.append(value)
            # Which options take a value is known only for git.
            may_be_value = not equals and (
                command.program != "git" or flag in _GIT_OPTIONS_WITH_VALUE
            )
        else:
            leading_values += may_be_value and len(operands) == leading_values
            operands.append(word)
            may_be_value = False
    return _Arguments(flags, operands, leading_values)


def _has(pattern: str, words: Sequence[str]) -> bool:
    return any(patterns.matches_word(pattern, word) for word in words)


def _has_flag(flag: str, flags: Sequence[str]) -> bool:
    """Return whether the flag is among `flags`, or all its letters are in their bundles."""
    letters = _letters(flag) if len(flag[1:]) <= MAX_BUNDLE else set()
    return _has(flag, flags) or bool(letters and letters <= set().union(*map(_letters, flags)))


def _letters(flag: str) -> set[str]:
    is_bundle = flag.startswith("-") and flag[1:].isalnum()
    return set(flag[1:]) if is_bundle else set()
