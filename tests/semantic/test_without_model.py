"""What holds with or without the extra."""

import sys

import tomli
from helpers import CHECKOUT, lore, names, run, write_memory

from lore_hooks.semantic import model

WITHOUT_EXTRA = (
    "import sys; sys.modules['numpy'] = None; from lore_hooks.cli.main import main; main()"
)


def test_without_the_extra_the_command_that_installs_it_is_given(repo, home):
    done = run(sys.executable, "-c", WITHOUT_EXTRA, "semantic", "enable", status=1)
    assert f"{sys.executable} -m pip install 'numpy>=" in done.stderr
    assert not (home / ".config").exists()


def test_under_pipx_the_command_is_for_pipx(tmp_path, monkeypatch):
    prefix = tmp_path / "lore-hooks"
    prefix.mkdir()
    (prefix / "pipx_metadata.json").touch()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    assert model._installer() == ["pipx", "inject", "lore-hooks"]


def test_the_command_installs_what_the_extra_lists():
    project = tomli.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    listed = project["optional-dependencies"]["semantic"]
    assert sorted(model.REQUIREMENTS.values()) == listed
    assert not set(listed) & set(project["dependencies"])


def test_a_missing_model_gives_the_word_search_and_one_warning(store, told):
    write_memory(store, "staging", "Staging listens on port 5544.")
    lore("config", "set", "--global", "semantic.model", "/nowhere")
    done = lore("search", "staging", "cluster", "firewall")
    assert done.stdout == lore("search", "--words", "staging", "cluster", "firewall").stdout
    (warning,) = done.stderr.splitlines()
    assert "only words were searched" in warning


def test_a_query_that_words_answer_does_not_need_the_model(store, told):
    write_memory(store, "staging", "Staging listens on port 5544.")
    lore("config", "set", "--global", "semantic.model", "/nowhere")
    for query in ("staging port", '"staging cluster"'):
        assert lore("search", query).stderr == ""
    assert names("search", "staging port") == ["staging"]


def test_it_is_off_until_it_is_enabled(repo, home):
    assert "is off" in lore("semantic", "status").stdout
    assert "is off" in lore("semantic", "disable").stdout
    assert not (home / ".config").exists()
