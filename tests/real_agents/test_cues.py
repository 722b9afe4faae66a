"""The real agents write cues: through `lore cues write`, and when the hook asks for them."""

import json
from functools import partial

import drivers
import model
from connecting import connect
from helpers import BIN, TOKEN, commit, lore, lore_json, snapshot, write, write_memory

ROW = {"name": "claude-code:retry", "scope": "specific", "paths": ["auth/*"], "words": ["retries"]}
ANSWER = f"Here they are:\n```json\n{json.dumps(ROW)}\n```\nAnything else?"


def answering(wire):
    return model.serve(model.Wire(partial(wire.reply, answer=ANSWER), wire.results), [])


def check(home, repo, store, served, command, env):
    write_memory(store, "retry", f"BODY-OF-THE-NOTE {TOKEN}")
    before = snapshot(repo, times=False).keys()
    env = drivers._environment(home) | env
    env["PATH"] += f":{BIN}"
    assert "1 of 1 memory" in lore("cues", "write", "--", *command, env=env).stdout
    (row,) = lore_json("cues")
    assert (row["paths"], row["words"], row["status"]) == (["auth/*"], ["retries"], "current")
    assert served.prompt().count("BODY-OF-THE-NOTE") == 1
    assert TOKEN not in served.prompt()
    assert str(repo) not in served.prompt()
    assert {path.parts[0] for path in snapshot(repo).keys() - before} <= {".git"}
    assert list(home.glob(".claude/projects/*/memory")) == [store]
    assert (home / ".local/state/lore/projects.toml").read_text().count("root =") == 1
    assert "orphaned" not in {one["kind"] for one in lore_json("doctor", status=None)["findings"]}


def test_claude_code(home, repo, store):
    store.mkdir(parents=True)
    lore("connect", "claude")
    with answering(model.ANTHROPIC) as served:
        env = {
            "ANTHROPIC_BASE_URL": served.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        check(home, repo, store, served, ["claude", "-p"], env)


def test_codex(home, repo, store):
    with answering(model.RESPONSES) as served:
        write(
            home / ".codex/config.toml",
            'model = "mock"\nmodel_provider = "mock"\n'
            "[features]\nplugins = false\n[analytics]\nenabled = false\n"
            f'[model_providers.mock]\nname = "mock"\nbase_url = "{served.url}/v1"\n'
            'wire_api = "responses"\nenv_key = "MOCK_KEY"\n',
        )
        lore("connect", "codex")
        drivers.trust_codex_hooks(home)
        check(home, repo, store, served, ["codex", "exec", "-"], {"MOCK_KEY": "dummy"})


def test_claude_code_is_asked_for_cues_and_the_next_conversation_is_reminded(home, repo, store):
    commit(repo, {"src/ledger.py": "CENTS = 100\n"})
    connect("claude", home, repo)
    body = "BODY-OF-THE-MEMORY: amounts are never floats."
    content = f"---\nname: amounts\ndescription: No floats\ntype: feedback\n---\n{body}\n"
    save = ("Write", {"file_path": str(store / "amounts.md"), "content": content})
    cues = {"name": "claude-code:amounts", "paths": ["src/ledger.py"], "words": ["CENTS"]}
    first = drivers.claude(home, repo, [save, ("lore:lore_set_cues", cues)])
    request = 'lore_set_cues now, with the name "claude-code:amounts"'
    assert [one.count(request) for one in first.requests] == [0, 1, 1]
    assert '"saved"' in first.results[1]
    second = drivers.claude(home, repo, [("Read", {"file_path": str(repo / "src/ledger.py")})])
    assert [one.count(body) for one in second.requests] == [0, 1]


def test_codex_is_asked_after_memory_write_and_needs_no_approval_for_cues(home, repo):
    connect("codex", home, repo, "--allow-write")
    drivers.approve_codex_tool(home, "memory_write")
    save = {"name": "amounts", "description": "No floats", "body": "Amounts are never floats."}
    cues = {"name": "claude-code:amounts", "words": ["CENTS"]}
    run = drivers.codex(home, repo, [("lore:memory_write", save), ("lore:lore_set_cues", cues)])
    assert [one.count("lore_set_cues now") for one in run.requests] == [0, 1, 1]
    assert [row["words"] for row in lore_json("cues")] == [["CENTS"]]
