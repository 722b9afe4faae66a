import json

import pytest
from helpers import BIN, lore, snapshot

LORE = str(BIN / "lore")


def files(home):
    return {path: data for path, (data, _) in snapshot(home).items() if data is not False}


@pytest.mark.parametrize(("editor", "table"), [("cursor", "mcpServers"), ("vscode", "servers")])
def test_editors_get_a_snippet(home, editor, table):
    before = files(home)
    assert json.loads(lore("connect", editor).stdout)[table]["lore"]["command"] == LORE
    assert files(home) == before
