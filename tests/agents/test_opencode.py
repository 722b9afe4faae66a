from helpers import lore, write

from lore_hooks.installers import connect
from lore_hooks.state import settings


def status(agent):
    return connect.status(agent, connect.setups(settings.load(None))[agent])


def test_an_earlier_opencode_plugin_is_still_connected(home):
    lore("connect", "opencode")
    path = home / ".config/opencode/plugins/lore.js"
    write(path, path.read_text().replace("output.system[0] =", "earlier"))
    assert status("opencode").startswith("connected (run")
