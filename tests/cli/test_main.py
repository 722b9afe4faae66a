from helpers import lore, run

from lore_hooks import __version__


def test_missing_project():
    assert "nowhere does not exist" in lore("memories", "-p", "nowhere", status=1).stderr


def test_version_and_completion(two):
    assert lore("--version").stdout == f"lore {__version__}\n"
    complete = 'eval "$(lore completion bash)"; COMP_WORDS=(lore show au) COMP_CWORD=2'
    done = run("bash", "-c", complete + '; _lore_completion lore; echo "${COMPREPLY[@]}"')
    assert done.stdout == "auth\n"
