"""Search by meaning, with the real model. These need the extra, and reach the hub."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import anyio
import pytest
from helpers import (
    BIN,
    TOKEN,
    call,
    git,
    lore,
    lore_json,
    names,
    run,
    server,
    stage,
    write,
    write_memory,
)
from terminal import in_terminal

from lore_hooks.semantic import model as semantic_model
from lore_hooks.semantic.model import FILES, Model

# Read before the environment is emptied.
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name == "HF_ENDPOINT"
    or re.match("HF_HUB_(.*TIMEOUT|DISABLE)|SSL_CERT|.*_PROXY", name.upper())
}
NOTES = {
    "backups": "The database is copied to cold storage every night at two.",
    "colours": "Buttons use the brand's dark green, never pure black.",
    "login": "A session expires after thirty idle minutes, and the user signs in again.",
    "reviews": "Two people must approve a pull request before it is merged.",
    "invoices": "Customers are billed on the first day of each month.",
}
BACKUP_QUERIES = ["Wann wird die Datenbank gesichert?", "когда делается резервная копия базы"]


@pytest.fixture(scope="session")
def downloaded(tmp_path_factory):
    """A home folder in which `lore semantic enable` has run, and what it printed."""
    folder = tmp_path_factory.mktemp("enabled")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            patch.delenv(name)
        environment = NETWORK | {"HOME": folder, "LORE_MANAGED_SETTINGS_DIR": folder}
        return folder, lore("semantic", "enable", cwd=folder, env=environment).stdout


@pytest.fixture
def model(downloaded):
    (weights,) = downloaded[0].glob(".cache/lore/models/*/model.safetensors")
    return weights.parent


@pytest.fixture
def enabled(model, store, told):
    for name, body in NOTES.items():
        write_memory(store, name, body, description=body)
    lore("semantic", "enable", "--model", model)


def vectors(home):
    (path,) = home.glob(".cache/lore/*.vectors.*sqlite3")
    with closing(sqlite3.connect(path)) as db:
        return path, {vector for (vector,) in db.execute("SELECT vector FROM vectors")}


def copy_with(model, folder, name, data):
    for other in set(FILES) - {name}:
        (folder / other).parent.mkdir(parents=True, exist_ok=True)
        (folder / other).symlink_to(model / other)
    write(folder / name, data)
    return folder


def test_enable_says_what_it_downloads_and_how_large_that_is(downloaded, model):
    (published,) = [one for one in semantic_model.MODELS if one.name.endswith(model.name)]
    megabytes = round(sum((model / name).stat().st_size for name in FILES) / 1e6)
    assert f"Downloading {published.name} ({megabytes} MB)" in downloaded[1]
    assert "Downloading" not in lore("semantic", "enable", env={"HOME": downloaded[0]}).stdout


@pytest.mark.parametrize("published", semantic_model.MODELS, ids=lambda one: one.name)
def test_vectors_are_those_of_sentence_transformers(published, monkeypatch):
    for name, value in NETWORK.items():
        monkeypatch.setenv(name, value)
    fetch = f"from lore_hooks.semantic import model; model.download(model.{published!r})"
    done = run(BIN / "python", "-c", f"try: {fetch}\nexcept hub.NotServedError: print('refused')")
    if "refused" in done.stdout:
        pytest.skip("this hub does not serve it")
    lines = Path(__file__).with_name("reference.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row["model"] == published.name]
    assert len(rows) == 5
    for row in rows:
        vector = Model(published.folder).embed(row["text"])
        assert vector.tolist() == pytest.approx(row["vector"], abs=0.001)
    shutil.rmtree(published.folder)


@pytest.mark.parametrize("query", BACKUP_QUERIES)
def test_a_memory_is_found_from_another_language(enabled, query):
    assert lore_json("search", "--words", query) == []
    best = lore_json("search", query)[0]
    assert (best["name"], best["match"]) == ("backups", "meaning")
    assert lore("search", query).stdout.startswith("backups [project] (by meaning)")
    assert names("search", "--type", "feedback", query) == []


def test_what_the_store_lacks_does_not_look_answered(enabled):
    assert {hit["weak"] for hit in lore_json("search", "recipe for banana pancakes")} == {True}


def test_a_vector_goes_with_its_text_at_any_read(enabled, store, home):
    path, before = vectors(home)
    (store / "backups.md").unlink()
    write_memory(store, "login", "Rewritten.")
    lore("memories")
    gone = before - vectors(home)[1]
    assert len(gone) == 2
    assert not any(vector[500:600] in path.read_bytes() for vector in gone)
    assert path.stat().st_mode & 0o077 == 0
    shutil.rmtree(store)
    lore("memories")
    assert not path.exists()


def test_a_secret_does_not_shape_a_vector(enabled, store, home):
    _, before = vectors(home)
    found = []
    for token in (TOKEN, TOKEN[:-4] + "Zz99"):
        write_memory(store, "key", f"The token is {token}")
        lore("semantic", "enable")
        found.append(vectors(home)[1] - before)
    assert found[0] == found[1] != set()


def test_with_many_new_memories_a_search_says_so_and_catches_up(enabled, store):
    for number in range(15):
        write_memory(store, f"new-{number}", f"Fact number {number}.")
    done = lore("search", BACKUP_QUERIES[0])
    assert done.stdout.startswith("backups")
    assert "5 memories of 20 could be searched only by words" in done.stderr
    assert lore("search", BACKUP_QUERIES[0]).stderr == ""


def test_a_terminal_gets_the_answer_and_then_waits_for_the_rest(enabled, store, home):
    for number in range(25):
        write_memory(store, f"new-{number}", f"Fact number {number}.")
    write(store / "binary.md", b"\0")
    shown = in_terminal(BIN / "lore", "search", BACKUP_QUERIES[0]).text
    assert shown.count("binary.md") == 1
    assert shown.index("backups") < shown.index("Embedding memories")
    assert len(vectors(home)[1]) == len(NOTES) + 25


def test_all_projects_are_searched_by_meaning(enabled, repo, tmp_path):
    git("init", tmp_path / "other")
    best = lore_json("search", "--all", BACKUP_QUERIES[0], cwd=tmp_path / "other")[0]
    assert (best["name"], best["project_path"], best["match"]) == ("backups", str(repo), "meaning")


@pytest.mark.anyio
async def test_the_server_finds_by_meaning_and_catches_up_by_itself(enabled, store, home):
    for number in range(25):
        write_memory(store, f"new-{number}", f"Fact number {number}.")
    async with server() as client:
        result = await call(client, "lore_search_memories", query=BACKUP_QUERIES[0])
        assert result["memories"][0]["match"] == "meaning"
        assert "15 memories of 30" in result["warnings"][0]
        with anyio.fail_after(300):
            while len(vectors(home)[1]) < 30:
                await anyio.sleep(0.1)


@pytest.mark.parametrize("name", FILES)
def test_a_broken_model_gives_the_word_search_and_one_warning(enabled, model, tmp_path, name):
    with open(model / name, "rb") as file:
        start = file.read(min((model / name).stat().st_size // 2, 1_000_000))
    broken = copy_with(model, tmp_path / "broken", name, start)
    assert "cannot be used" in lore("semantic", "enable", "--model", broken, status=1).stderr
    assert lore("config", "get", "semantic.model").stdout == f"{model}\n"
    lore("config", "set", "semantic.model", broken)
    done = lore("search", "database", "schedule", "weekly")
    assert done.stdout.startswith("backups")
    (warning,) = done.stderr.splitlines()
    assert "only words were searched" in warning


def test_damaged_caches_are_made_again(enabled, home):
    vectors(home)[0].write_bytes(b"nonsense" * 1000)
    (vocabulary,) = home.glob(".cache/lore/models/*.npy")
    whole = vocabulary.read_bytes()
    vocabulary.write_bytes(whole[:4096].ljust(len(whole), b"\0"))
    assert names("search", BACKUP_QUERIES[0])[0] == "backups"
    assert len(vectors(home)[1]) == len(NOTES)
    assert vocabulary.read_bytes() == whole


def test_vectors_that_cannot_be_kept_or_deleted_are_reported(enabled, home):
    path, _ = vectors(home)
    path.unlink()
    path.mkdir()
    assert names("search", BACKUP_QUERIES[0])[0] == "backups"
    assert "cannot be written" in lore("semantic", "enable", status=1).stderr
    assert str(path) in lore("semantic", "disable", status=1).stderr


def test_another_model_does_not_use_these_vectors(enabled, model, tmp_path):
    other = copy_with(model, tmp_path / "other", "1_Pooling/config.json", "{}")
    lore("config", "set", "semantic.model", other)
    assert "0 of 5 memories" in lore("semantic", "status").stdout


def test_hooks_never_load_the_model(enabled, repo, store):
    lore("hooks", "install")
    write_memory(store, "backups", "Changed: see backup.py")
    stage(repo, {"backup.py": "database"})
    for command in (["commit", "-m", "database"], ["switch", "-c", "other"]):
        loaded = git(*command, env={"PYTHONVERBOSE": "1"}).stderr
        assert "import 'lore_hooks" in loaded
        assert "import 'numpy" not in loaded


def test_disable_deletes_the_vectors(enabled, home):
    lore("semantic", "disable")
    assert names("search", BACKUP_QUERIES[0]) == []
    assert list(home.glob(".cache/lore/*.vectors.*")) == []


def test_without_a_hub_the_error_says_what_to_do(repo):
    done = lore("semantic", "enable", env={"HF_HUB_OFFLINE": "1"}, status=1)
    assert "could not be downloaded" in done.stderr
    assert "is off" in lore("semantic", "status").stdout
