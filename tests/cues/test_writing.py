import json
import sys
from pathlib import Path

import pytest
from cue_helpers import listed, row
from helpers import TOKEN, commit, lore, script, write_memory

MODEL = """\
import json, os, signal, sys
prompt = sys.stdin.read()
notes = [json.loads(line) for line in prompt.splitlines() if '"note_text":' in line]
names = [one["name"] for one in notes]
{extra}
print("```json")
for name in names:
    print(json.dumps(dict(name=name, scope="specific", words=["needle"])))
print("```")
"""


@pytest.fixture
def model(repo, store):
    for name in "abc":
        write_memory(store, name)

    def make(extra=""):
        script(repo / "model.py", f"#!{sys.executable}\n" + MODEL.format(extra=extra))
        return "./model.py"

    return make


def test_only_memories_without_current_cues_are_sent(told, model, store):
    done = lore("cues", "write", "--batch", "2", "--", model())
    assert done.stderr.splitlines() == [
        "Sending 3 memories to `./model.py` in 2 batches, with secrets masked.",
        "Batch 1 of 2: cues for 2 of 2 memories",
        "Batch 2 of 2: cues for 1 of 1 memory",
    ]
    assert "No memory lacks" in lore("cues", "write", "--", "false").stdout
    write_memory(store, "b", "Changed.")
    assert "1 of 1 memory" in lore("cues", "write", "--", sys.executable, "model.py").stdout


@pytest.mark.parametrize(
    ("failure", "status", "said"),
    [
        ("sys.exit('out of credit')", 1, "out of credit"),
        ("print('please log in'); sys.exit()", 1, "please log in"),
        ("os.kill(os.getppid(), signal.SIGINT); signal.pause()", 130, "interrupted"),
    ],
)
def test_finished_batches_are_kept(model, failure, status, said):
    command = model(f"if 'claude-code:b' in names: {failure}")
    done = lore("cues", "write", "--batch", "1", "--", command, status=status)
    assert said in done.stderr
    assert "1 of 3 memories" in done.stdout
    assert list(listed()) == ["a"]


def test_rows_count_only_for_the_text_that_was_sent(model, store):
    extra = f"names = ['a', 'c']; open({str(store / 'a.md')!r}, 'a').write('More.')"
    lore("cues", "write", "--batch", "1", "--", model(extra), status=1)
    assert {name: one["status"] for name, one in listed().items()} == {"a": "outdated"}


def test_an_echoed_prompt_is_not_imported(model, store):
    write_memory(store, "a", row("b") + "{")
    done = lore("cues", "write", "--", "cat", status=1)
    assert "warning" not in done.stderr
    assert listed() == {}


def test_the_command_runs_away_from_the_repository(model, repo, tmp_path):
    log = tmp_path / "log"
    extra = f"json.dump([os.getcwd(), os.listdir(), dict(os.environ)], open({str(log)!r}, 'w'))"
    env = {"GIT_DIR": ".git", "GIT_OTHER": repo / "x", "TMPDIR": repo, "PWD": repo}
    lore("cues", "write", "--", model(extra), env=env)
    folder, contents, environment = json.loads(log.read_text())
    assert not Path(folder).is_relative_to(repo)
    assert (contents, Path(folder).exists()) == ([".git"], False)
    assert not environment.keys() & {"GIT_DIR", "GIT_OTHER"}
    assert (environment["LORE_HOOKS"], environment["PWD"]) == ("0", folder)
    assert environment["GIT_CONFIG_NOSYSTEM"] == "1"


def test_an_unknown_command(model):
    assert "not a program" in lore("cues", "write", "--", "no-such-model", status=1).stderr


def test_the_prompt_is_always_masked_before_it_is_cut(repo, store):
    commit(repo, {"src/auth/token.py": ""})
    lore("config", "set", "secrets.mask", "false")
    write_memory(
        store, f"key-{TOKEN}", "x " * 1196 + TOKEN + " y" * 50 + " THE-END", description=TOKEN
    )
    prompt = lore("cues", "prompt").stdout
    assert '["src/","src/auth/","README.md"]' in prompt
    assert "ghp_" not in prompt
    assert "THE-END" not in prompt
