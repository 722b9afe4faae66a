"""`lore remember "one sentence"`."""

import pytest
from growth import assert_linear
from helpers import lore, lore_json, names, snapshot, write, write_memory
from terminal import lore_in_terminal

from lore_hooks.writer import naming


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("Don't push to the main branch.", "dont-push-main-branch"),
        ("../db/schema.sql is generated: never edit it", "db-schema-sql-generated-never-edit"),
        ("Größe nie ändern", "größe-nie-ändern"),
        ("不要直接推送到主分支。", "不要直接推送到主分支"),
        ("हिंदी में लिखें", "हिंदी-में-लिखें"),
        ("🚀 !!", "fact"),
        ("The memory", "memory-2"),
    ],
)
def test_a_sentence_is_name_description_and_body(store, sentence, name):
    lore("remember", sentence)
    (saved,) = lore_json("memories")
    assert (saved["name"], saved["description"], saved["content"]) == (name, sentence, sentence)
    assert (store / f"{name}.md").exists()
    assert f"({name}.md)" in (store / "MEMORY.md").read_text()


def test_a_long_text_is_kept_whole_in_the_body(store):
    sentence = "長" * 2000 + "\nThe end."
    lore("remember", sentence)
    assert lore_json("memories")[0]["content"] == sentence


def test_it_takes_options_and_does_not_wait_at_a_terminal(store):
    screen = lore_in_terminal(
        "remember", "Use pnpm", "--type", "feedback", "--path", "web/**", answers=[("", "\x04")]
    )
    assert "Ctrl-D" not in screen.text
    assert lore_json("show", "use-pnpm")["memory_type"] == "feedback"
    assert "web/**" in (store / "use-pnpm.md").read_text()


def test_standard_input_follows_the_sentence(store):
    lore("remember", "Use pnpm.", stdin="npm breaks the lock file.\n")
    assert lore_json("show", "use-pnpm")["content"] == "Use pnpm.\n\nnpm breaks the lock file."


def test_no_other_memory_or_file_is_overwritten(store):
    write_memory(store, "use_pnpm")
    write(store / "use-pnpm-2.md", b"\0\1\2")
    before = snapshot(store)
    assert "Created claude-code:use-pnpm-3" in lore("remember", "We use pnpm.").stdout
    assert before.items() <= snapshot(store).items()


def test_the_same_sentence_is_saved_once(store):
    lore("remember", "We use pnpm.")
    assert lore("remember", "We use pnpm.").stdout.startswith("Unchanged")
    assert names() == ["use-pnpm"]


def test_a_name_with_spaces_still_means_its_memory(store):
    lore("remember", "Auth flow", "-d", "How we log in", "Old.")
    lore("remember", "Auth flow", stdin="New.")
    assert "already named" in lore("remember", "auth flow", status=1).stderr
    assert "needs -d" in lore("remember", "Auth flwo", "--append", "More.", status=2).stderr
    assert "needs -d" in lore("remember", "auth-flwo", status=2).stderr
    assert [(one["name"], one["content"]) for one in lore_json("memories")] == [
        ("Auth flow", "New.")
    ]


def test_a_secret_stays_in_the_body(store):
    lore("remember", "Use postgres://app:wXkqzRtvBnm@db.example.com for staging")
    (path,) = store.glob("use-*.md")
    assert "wxkqz" not in (path.name + (store / "MEMORY.md").read_text()).lower()
    assert path.read_text().count("wXkqzRtvBnm") == 1


@pytest.mark.parametrize(
    ("sentence", "name"),
    [("The admin password is swordfish", "admin-password"), ("Log in as hunter2", "log-in-as")],
)
def test_a_password_of_no_known_shape_stays_out_of_the_name(sentence, name):
    assert naming.name_for(sentence) == name


@pytest.mark.parametrize("unit", ["a", "a1 ", "key ", "é"])
def test_naming_is_linear(unit):
    assert_linear(naming.name_for, "", unit)
