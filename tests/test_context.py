import json
import os

import pytest
from helpers import TOKEN, lore, note, write

from lore_hooks import masking


def entries(*arguments):
    return [line for line in lore("context", *arguments).stdout.splitlines() if line[:1] == "-"]


def test_uses_the_indexs_wording_and_mends_its_gaps(store):
    os.utime(note(store, "listed", "BODY"), (0, 200))
    os.utime(note(store, "omitted", "BODY", description=f"key {TOKEN}"), (0, 100))
    write(store / "MEMORY.md", f"- [A title](listed.md) — use {TOKEN}\n- [Gone](gone.md) — x\n")
    assert entries() == [
        "- [listed] A title — use [lore masked: GitHub token]",
        "- [omitted] — key [lore masked: GitHub token]",
    ]
    assert "BODY" not in lore("context").stdout


def test_keeps_corrections_and_the_newest_and_counts_the_rest(store):
    for number in range(300):
        kind = "feedback" if number == 0 else "project"
        os.utime(note(store, f"n{number}", description='"项目" ' * 12, kind=kind), (0, number))
    shown = entries()
    assert [line.split()[1] for line in shown[:3]] == ["[n0]", "[n299]", "[n298]"]
    assert f"{300 - len(shown)} more memories left out" in lore("context").stdout
    assert len(lore("context", "--format", "hook").stdout.encode()) < 10_000


def test_hook_protocol(repo, store, home):
    note(store, "a")
    done = lore("context", "--format", "hook", cwd=home, stdin=json.dumps({"cwd": str(repo)}))
    answer = {"hookEventName": "SessionStart", "additionalContext": lore("context").stdout}
    assert json.loads(done.stdout) == {"hookSpecificOutput": answer}


@pytest.mark.parametrize("stdin", ["", "nonsense", "[]", '{"cwd": "/no/where"}', '{"cwd": 1}'])
def test_hook_never_fails(repo, stdin):
    assert lore("context", "--format", "hook", stdin=stdin).stdout == ""


def test_for_leaves_out_the_agents_own_store(store):
    note(store, "a")
    assert lore("context", "--for", "claude").stdout == ""
    assert entries("--for", "codex") == ["- [a] — About a"]


def test_says_what_to_save_only_when_writing_is_allowed(store):
    note(store, "a")
    assert "memory_write" not in lore("context").stdout
    assert "memory_write" in lore("context", "--allow-write").stdout


@pytest.mark.parametrize(
    ("before", "secret"),
    [
        ("key=", "sk-ant-api03-" + "aB3_" * 12),
        ("密钥", "sk-" + "0a1b" * 8),
        ("", "AKIA" + "ABCD1234" * 2),
        ("aws_secret_access_key = ", "wJal/" * 8),
        ("`", "xoxb-" + "1234567890-abcdefghij"),
        ("", "AIza" + "Sy-1_" * 7),
        ("", "sk_live_" + "a1" * 12),
        ("", "eyJhbGciOiJI" + ".eyJzdWIiOiIx.c2lnbmF0dXJl"),
        ("authorization: bearer ", "a1b2" * 8),
        ("Authorization: Basic ", "dXNlcjpwYXNzd29yZA=="),
        ("x\\n", TOKEN),
        ("?token%3D", TOKEN),
        ("", "sbp_" + "0a1b" * 10),
        (
            "",
            "-----BEGIN RSA "
            + "PRIVATE KEY-----\n"
            + "MIIE" * 16
            + "\nAb==\n-----END RSA KEY-----",
        ),
    ],
)
def test_shapes_that_are_masked(before, secret):
    (found,) = masking.find(text := f"Use {before}{secret} here")
    assert text[found.start : found.end] == secret


def test_only_the_password_of_a_url_is_masked():
    assert masking.mask("db://app:h4@x0r!@host") == "db://app:[lore masked: password in a URL]@host"


@pytest.mark.parametrize(
    "text",
    [
        "task-runner-for-the-2026-release-train",
        "sk-learn-is-a-library-with-version-1-point-5",
        "commit 979eba2383d80cb85a56fab8eec73e9068dd52cc",
        "https://user:${TOKEN}@host and postgres://user:password@localhost:5432",
        "ghp_" + "x" * 36,
        "a file that starts with -----BEGIN " + "PRIVATE KEY-----",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masking.mask(text) == text
