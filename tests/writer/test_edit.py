"""lore edit, with scripts for editors."""

import pytest
from doctor_helpers import indexed
from helpers import lore, lore_json, script, snapshot, write, write_memory
from terminal import in_terminal, lore_in_terminal


@pytest.fixture
def path(store, told):
    indexed(store, "a")
    return store / "a.md"


@pytest.fixture
def editor(tmp_path):
    def make(lines):
        program = script(tmp_path / "my editor", f"#!/bin/sh\n{lines}\n")
        return {"EDITOR": f"'{program}'"}

    return make


def drafts(home):
    return list(home.glob(".local/state/lore/drafts/*/*/*"))


def test_an_edit_mends_the_pointer_and_can_be_undone(path, store, home):
    before = path.read_bytes()
    visual = "perl -pi -e 's/About a/Better/; s/name: a/name: Alpha/'"
    screen = lore_in_terminal("edit", "a", env={"VISUAL": visual, "EDITOR": "false"})
    assert "Updated" in screen.text
    assert (store / "MEMORY.md").read_text() == "- [Alpha](a.md) — Better\n"
    assert drafts(home) == []
    lore("restore", "a")
    assert path.read_bytes() == before


def test_a_comment_alone_is_saved(path):
    lore("edit", "a", env={"EDITOR": "perl -pi -e 's/^name/# Checked\\nname/'"})
    assert "# Checked" in path.read_text()


def test_invalid_yaml_is_saved_with_a_warning(path):
    assert "valid YAML" in lore("edit", "a", env={"EDITOR": "perl -pi -e 's/a\"/a/'"}).stderr
    assert '"About a\n' in path.read_text()


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_the_encoding_and_line_ends_stay(path, editor, codec):
    source = path.read_text().replace("\n", "\r\n")
    write(path, source.encode(codec))
    lore("edit", "a", env=editor('grep -qx "A fact." "$1" && echo Café >> "$1"'))
    assert path.read_bytes() == (source + "Café\r\n").encode(codec)


@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "cp1252"])
def test_what_an_editor_saves_as_windows_1252_gets_the_memories_encoding(path, tmp_path, codec):
    source = path.read_text() + "Café\n"
    write(path, source.encode(codec))
    saved = write(tmp_path / "saved", (source + "5 €\n").encode("cp1252"))
    lore("edit", "a", env={"EDITOR": f"cp {saved}"})
    assert path.read_bytes() == (source + "5 €\n").encode(codec)


@pytest.mark.parametrize(
    ("lines", "status", "said"),
    [("true", 0, "Unchanged"), (': > "$1"', 1, "is empty"), ("no-such-editor", 1, "status 127")],
)
def test_nothing_typed(path, store, home, editor, lines, status, said):
    before = snapshot(store, times=True)
    assert said in lore_in_terminal("edit", "a", env=editor(lines), status=status).text
    assert (snapshot(store, times=True), drafts(home)) == (before, [])


@pytest.mark.parametrize(
    ("then", "said"),
    [
        ("exit 3", "status 3"),
        ("perl -ni -e 'print unless $. == 6' \"$1\"", "frontmatter is broken"),
        ("printf '\\0' >> \"$1\"", "not text"),
        ('yes | head -c 2100000 >> "$1"', "over 2 MB"),
        ('echo Agent. >> "$NOTE"', "was changed while"),
        ('rm "$NOTE"', "was deleted while"),
    ],
)
def test_what_was_typed_is_kept(path, home, editor, then, said):
    before = path.read_text()
    env = editor(f'echo Typed. >> "$1"; {then}') | {"NOTE": path}
    done = lore("edit", "a", env=env, status=1)
    assert said in done.stderr
    assert not path.exists() or "Typed." not in path.read_text()
    (draft,) = drafts(home)
    assert "Typed." in draft.read_text()
    assert draft.stat().st_mode & 0o077 == 0
    write(draft, before + "Typed.\n")
    # After an agent's change, it asks first.
    answers = [("[q]uit? ", "e\n")] * ("Agent." in then)
    command = done.stderr.rpartition("go on: ")[2]
    in_terminal("/bin/sh", "-c", command, env={"EDITOR": "true"}, answers=answers)
    assert (path.read_text(), drafts(home)) == (before + "Typed.\n", [])


def test_broken_frontmatter_can_be_edited_again(path, editor):
    env = editor(
        'if grep -q Typed "$1"; then perl -0pi -e "s/^/---\\n/" "$1"\n'
        'else perl -0pi -e s/^---.//s "$1"; echo Typed. >> "$1"; fi'
    )
    lore_in_terminal("edit", "a", env=env, answers=[("[q]uit? ", "e\n")])
    assert lore_json("show", "a")["content"] == "A fact.\nTyped."


def test_saving_over_an_agents_change_keeps_it_in_the_history(path, editor):
    env = editor(f'echo Typed. >> "$1"; echo Agent. >> {path}')
    screen = lore_in_terminal("edit", "a", env=env, answers=[("[q]uit? ", "s\n")])
    assert "+Agent." in screen.text
    assert path.read_text().endswith("A fact.\nTyped.\n")
    lore("restore", "a")
    assert path.read_text().endswith("A fact.\nAgent.\n")


def test_ctrl_c_belongs_to_the_editor(path, editor):
    env = editor('trap "" INT; echo Ready; read line; echo "$line" >> "$1"')
    lore_in_terminal("edit", "a", env=env, answers=[("Ready", "\x03"), ("^C", "Typed.\n")])
    assert path.read_text().endswith("Typed.\n")


def test_a_draft_is_mentioned_until_the_memory_is_purged(path, home, editor):
    env = editor('perl -0pi -e s/^---.//s "$1"')
    screen = lore_in_terminal("edit", "a", env=env, answers=[("[q]uit? ", "\x03")], status=1)
    (draft,) = drafts(home)
    assert str(draft) in screen.text
    assert str(draft) in lore("edit", "a", env={"EDITOR": "true"}).stderr
    lore("forget", "a", "--purge")
    assert drafts(home) == []


def test_refusals_come_before_the_editor(path, repo, editor):
    lore("config", "set", "trusted", "true")
    foreign = write_memory(repo / ".claude/agent-memory/helper", "foreign")
    env = editor("touch opened")
    assert str(foreign) in lore("edit", "foreign", env=env, status=1).stderr
    assert "no memory is named" in lore("edit", "typo", env=env, status=1).stderr
    assert "no terminal" in lore("edit", "a", status=1).stderr
    assert not (repo / "opened").exists()


def test_an_old_draft_does_not_replace_newer_text_unasked(path, home, editor):
    lore("edit", "a", env=editor('echo Mine >> "$1"; exit 1'), status=1)
    lore("remember", "a", "--append", "-", stdin="Added later.")
    (draft,) = drafts(home)
    done = lore("edit", "a", "--from", draft, env={"EDITOR": "true"}, status=1)
    assert "-Added later." in done.stderr
    assert "Added later." in path.read_text()
    answers = [("[q]uit? ", "e\n")]
    lore_in_terminal("edit", "a", "--from", draft, env={"EDITOR": "true"}, answers=answers)
    assert "Mine" in path.read_text()


def test_a_name_that_is_taken_gets_a_warning(path, store):
    write_memory(store, "b")
    done = lore("edit", "a", env={"EDITOR": "perl -pi -e 's/name: a/name: b/'"})
    assert "claude-code:b is named 'b' too" in done.stderr
