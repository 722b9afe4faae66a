"""What a download sends, as a hub on loopback sees it. This needs the extra."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import BIN, run, write

from lore_hooks.semantic import model
from lore_hooks.semantic.model import FILES

HUB_TOKEN = "the-users-hub-token"


@pytest.fixture
def local_hub():
    """Yield the address of a hub that lacks the first model, and the requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(f"{self.requestline}\n{self.headers}")
            self.send_response(200 if model.MODELS[1].name in self.path else 401)
            self.send_header("X-Repo-Commit", model.MODELS[1].revision)
            self.send_header("ETag", '"0"')
            self.send_header("Content-Length", "2")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{}")

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.mark.parametrize("kept_in", ["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "a file"])
def test_the_users_token_is_not_sent(repo, home, local_hub, kept_in):
    address, requests = local_hub
    env = {"HF_ENDPOINT": address}
    if kept_in == "a file":
        write(home / ".cache/huggingface/token", HUB_TOKEN)
    else:
        env[kept_in] = HUB_TOKEN
    assert "cannot be used" in run(BIN / "lore", "semantic", "enable", env=env, status=1).stderr
    sent = "\n".join(requests)
    assert model.MODELS[0].name in sent
    assert all(f"{model.MODELS[1].revision}/{name}" in sent for name in FILES)
    assert HUB_TOKEN not in sent
    assert "authorization" not in sent.lower()
