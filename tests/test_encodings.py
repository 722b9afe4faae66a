"""Files that are not plain UTF-8: how they are read, reported and edited."""

import codecs
import json
import os
import re
import time

import pytest
from cue_helpers import imported, row
from helpers import (
    BIN,
    TOKEN,
    commit,
    git,
    lore,
    lore_json,
    mirrors,
    run,
    stage,
    write,
    write_memory,
)

from lore_hooks.util import encoding
from lore_hooks.util.encoding import Document

TEXT = "Café — “on”, 5 €\n"
STRAY = b"Caf\xe9\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(codec):
    data = f"\ufeff{TEXT}".encode(codec)
    assert encoding.decode(data) == encoding.decode_config(data) == TEXT
    assert Document.from_bytes(data).with_text(f"{TEXT}日本") == data + "日本\n".encode(codec)


@pytest.mark.parametrize("data", [b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF32_BE])
def test_an_empty_file_is_read_in_silence(data, caplog):
    assert encoding.decode(data) == ""
    assert encoding.decode(Document.from_bytes(data).with_text(TEXT)) == TEXT
    assert not caplog.records


def test_neither_a_declaration_nor_an_installed_detector_decides(monkeypatch):
    monkeypatch.setattr("bs4.dammit._chardet_dammit", lambda data: "cp437")
    for opening in ("", '<?xml version="1.0" encoding="koi8-r"?>\n'):
        assert encoding.decode(opening.encode() + b"Caf\xe9 \x81") == f"{opening}Café \x81"


@pytest.mark.parametrize("data", [TOKEN.encode("utf-16")[:-1], TOKEN.encode("utf-16-be")])
def test_damaged_utf16_gets_a_warning_with_the_cause(store, data):
    path = write(store / "a.md", data)
    said = lore("memories").stderr
    assert str(path) in said
    assert "UTF-16 that is cut short or has no byte-order mark" in said
    assert TOKEN in encoding.decode_lossy(data)  # In one piece, so that it can be masked.
    with pytest.raises(ValueError, match="cut short"):
        Document.from_bytes(data)


def test_the_doctor_names_what_is_not_utf8(store):
    write(write_memory(store, "marked"), codecs.BOM_UTF8 + TEXT.encode())
    write(store / "old.md", TEXT.encode("cp1252"))
    write(store / "mixed.md", TEXT.encode() + STRAY)
    write(store / "MEMORY.md", TEXT.encode("utf-16"))
    findings = lore_json("doctor", status=1)["findings"]
    assert {
        os.path.basename(one["file"]): one["detail"]
        for one in findings
        if one["kind"] == "encoding"
    } == {
        "old.md": "read as windows-1252",
        "mixed.md": "read as iso-8859-1",
        "MEMORY.md": "read as utf-16le",
    }


def test_a_stray_byte_hides_no_secret(store):
    write(store / "a.md", f"---\ndescription: Use “{TOKEN}”\n---\n".encode() + STRAY)
    assert "[lore masked: GitHub token]" in lore("context").stdout
    assert "line 2: GitHub token" in lore("doctor", status=1).stdout


def test_windows_1252_becomes_utf8_only_when_it_must(store):
    path = write(store / "a.md", f"---\nname: a\n---\n\n{TEXT}".encode("cp1252"))
    lore("remember", "a", "--append", "Thé")
    assert path.read_bytes().endswith(f"{TEXT}\nThé\n".encode("cp1252"))
    lore("remember", "a", "--append", "日本")
    assert path.read_bytes().endswith(f"{TEXT}\nThé\n\n日本\n".encode())


@pytest.mark.parametrize("data", ["Thé —\n".encode() + STRAY, TEXT.encode() + STRAY, b"\x97\x81\n"])
@pytest.mark.parametrize("added", ["é\n", "日本\n"])
def test_a_file_of_unclear_encoding_keeps_its_bytes(data, added):
    document = Document.from_bytes(data)
    assert document.with_text(document.text + added) == data + added.encode()


def test_pointers_in_an_index_with_a_stray_byte(store):
    write_memory(store, "café")
    index = write(store / "MEMORY.md", STRAY + "- [Thé](café.md) — Mine\n".encode())
    assert "Thé — Mine" in lore("context").stdout
    assert [one["kind"] for one in lore_json("doctor")["findings"]] == ["encoding"]
    lore("forget", "café")
    assert index.read_bytes() == STRAY


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_open_and_keep_their_bytes(repo, codec):
    source = "# Café\r\n[history]\r\ndays = 7\r\n"
    path = write(repo / ".git/lore/config.toml", source.encode(codec))
    assert lore("config", "get", "history.days").stdout == "7\n"
    lore("config", "set", "history.days", "8")
    assert path.read_bytes() == source.replace("7", "8").encode(codec)
    lore("config", "set", "semantic.model", "/thé")
    assert lore("config", "get", "semantic.model").stdout == "/thé\n"


def test_a_setting_in_windows_1252_is_not_misread(repo):
    write(repo / ".git/lore/config.toml", 'semantic.model = "/thé"'.encode("cp1252"))
    assert "a value is not in UTF-8" in lore("memories", status=1).stderr


def test_an_older_mirror_of_all_projects_keeps_no_deleted_text(store):
    write_memory(store, "a")
    gone = write_memory(store, "b")
    lore("memories")
    lore("memories", "--all")
    (combined,) = (path for path in mirrors() if path.name.startswith("all-projects"))
    older = combined.rename(combined.with_name("all-projects.v3.sqlite3"))
    gone.unlink()
    lore("memories")
    assert not older.exists()


def test_an_unchanged_store_is_read_without_beautiful_soup(repo, store, home):
    def traced(*command):
        """Return what it printed, and whether it imported Beautiful Soup."""
        done = run(*command, env={"PYTHONVERBOSE": "1", "GIT_EDITOR": "cat"}, status=None)
        return done.stdout + done.stderr, bool(re.search(r"(?m)^import 'bs4'", done.stderr))

    write_memory(store, "a", "The port is set in src/db.py.")
    write_memory(store, "b")
    write(store / "MEMORY.md", "- [A](a.md) — Café\n")
    write(repo / ".git/lore/config.toml", "trusted = true".encode("utf-16"))
    write(home / ".config/lore/config.toml", b"# " + STRAY)
    write(home / ".serena/serena_config.yml", "projects: []\n")
    write(home / ".qwen/settings.json", "{}")
    write(home / ".gemini/projects.json", json.dumps({"projects": {str(repo): "one"}}))
    write(home / ".gemini/tmp/one/memory/c.md", "A fact.")
    imported(row("a"))
    lore("mute", "b")
    git("switch", "-c", "work")
    commit(repo, {"src/db.py": "port = 1\n"})
    stage(repo, {"src/db.py": "port = 2\n"})
    lore("hooks", "install")
    for path in home.rglob("*.md"):
        os.utime(path, (time.time() - 60,) * 2)
    assert traced(BIN / "lore", "memories")[1]
    for sign_of_work, *command in (
        ["About a", BIN / "lore", "memories"],
        ["About a", BIN / "lore", "search", "port"],
        ["memories for", BIN / "lore-post-checkout", "a", "b", "1"],
        ["|lore|", "git", "commit"],
    ):
        printed, imported_it = traced(*command)
        assert sign_of_work in printed, command
        assert not imported_it, command
