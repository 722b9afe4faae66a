import json

from helpers import BIN, lore


def test_the_server_and_the_extension_go_into_a_moved_home(tmp_path):
    lore("connect", "pi", env={"PI_CODING_AGENT_DIR": tmp_path / "pi"})
    entry = json.loads((tmp_path / "pi/mcp.json").read_text())["mcpServers"]["lore"]
    assert entry == {"command": str(BIN / "lore"), "args": ["mcp", "serve"], "exposure": "direct"}
    assert '"context", "--for", "pi"' in (tmp_path / "pi/extensions/lore.js").read_text()
