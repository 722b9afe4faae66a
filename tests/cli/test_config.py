import pytest
from helpers import lore, names, write


def test_config_layers(repo):
    assert lore("config", "get", "commit.show").stdout == "comments\n"
    lore("config", "set", "--global", "commit.show", "terminal")
    lore("config", "set", "commit.show", "off")
    assert "commit.show = off\n" in lore("config", "list").stdout
    lore("config", "unset", "commit.show")
    assert lore("config", "get", "commit.show").stdout == "terminal\n"


@pytest.mark.parametrize(
    "words", ["nope 1", "commit.show loud", "trusted maybe", "mcp.max_bytes 5", "sources.off vim"]
)
def test_config_refuses(repo, words):
    lore("config", "set", *words.split(), status=2)
    assert not (repo / ".git/lore/config.toml").exists()


def test_config_keeps_what_it_does_not_know(repo):
    path = write(repo / ".git/lore/config.toml", "\ufeff# mine\r\nfuture = 1\r\n")
    lore("config", "set", "trusted", "true")
    assert path.read_bytes() == "\ufeff# mine\r\nfuture = 1\r\ntrusted = true\r\n".encode()


def test_bad_settings_name_the_file_and_can_be_mended(repo):
    path = write(repo / ".git/lore/config.toml", 'trusted = "yes"')
    assert f"{path}: trusted must be true or false" in lore("memories", status=1).stderr
    lore("config", "unset", "trusted")
    assert names() == []
