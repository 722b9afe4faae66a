from agents.sample_stores import gemini, ids
from helpers import lore


def test_gemini_in_and_out_of_its_sandbox(repo, home):
    gemini(home / ".cache", "widget", repo, "# Inside")
    assert ids() == ["gemini-cli:db"]
    gemini(home, "widget", repo, "# Outside")
    assert ids() == ["gemini-cli:db", "gemini-cli@widget+sandbox:db"]
    for sandbox, unloaded in (("", "Inside"), ("sandbox-exec", "Outside")):
        shown = lore("context", "--for", "gemini", env={"SANDBOX": sandbox}).stdout
        assert [word for word in ("Inside", "Outside") if word in shown] == [unloaded]
