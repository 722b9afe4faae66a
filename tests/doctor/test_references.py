from doctor_helpers import findings, indexed
from helpers import lore


def test_dead_links_need_no_action_and_code_has_none(store):
    indexed(store, "my-note")
    code = "`[[inline]]` [[ -f x ]] [[:alpha:]] a[[1]]\n```\n[[fenced]]\n```\n\n    [[indented]]\n"
    indexed(store, "a", f"[[My_Note]] [[my-note#part]] {code}\n[[unwritten|title]]")
    assert findings() == [(str(store / "a.md"), "[[unwritten]]")]
    assert "Nothing needs action" in lore("doctor").stdout
