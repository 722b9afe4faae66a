"""Connect a real agent as its user would."""

import drivers
from helpers import lore


def connect(agent, home, repo, *flags, tools=("memory_read",)):
    """`lore connect`, and the steps that it leaves to the user."""
    lore("connect", agent, *flags)
    if agent == "codex":
        drivers.trust_codex_hooks(home)
    if agent == "gemini":
        drivers.trust_gemini_folder(home, repo)
    for tool in tools if agent in ("gemini", "qwen") else ():
        getattr(drivers, f"approve_{agent}_tool")(home, tool)
