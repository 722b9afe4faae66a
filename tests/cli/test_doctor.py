from doctor_helpers import indexed
from helpers import (
    lore,
    write_memory,
)


def test_a_healthy_store_gets_a_short_report(repo, store):
    indexed(store, "a", "See src/never/existed.py and README.md.")
    lines = lore("doctor").stdout.splitlines()
    assert lines[1] == f"Store   claude-code: 1 memory in {store} (chosen by the default)"
    assert (len(lines), lines[-1]) == (8, "Nothing needs action.")


def test_many_findings_are_grouped(store):
    for number in range(30):
        write_memory(store, f"n{number}")
    report = lore("doctor", status=1).stdout
    assert "Invisible (30)" in report
    assert "and 20 more" in report
    assert lore("doctor", "--all", status=1).stdout.count(".md\n") == 30


def test_a_missing_model_is_reported(store, tmp_path):
    indexed(store, "a")
    lore("config", "set", "semantic.model", tmp_path / "model")
    assert f"{tmp_path}/model: the folder does not exist" in lore("doctor", status=1).stdout
