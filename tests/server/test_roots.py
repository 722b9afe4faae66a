"""Whatever a client answers for its roots, a call works. No SDK client sends these answers."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest
from helpers import BIN, new_repository

CAPABILITIES = {"roots": {}}
CLIENT = {"name": "test", "version": "0"}
CALL = {"name": "memory_list", "arguments": {}}
FAILURE = {"error": {"code": -32603, "message": "no workspace"}}


class Client:
    def __init__(self, process):
        self.process = process
        self.calls = 0

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def request(self, method, params):
        self.calls += 1
        self.send(id=self.calls, method=method, params=params)
        return self.receive()

    def project(self, reply):
        """The project that a call is about, when this is the reply to `roots/list`."""
        response = self.call(reply)
        assert "content" in response.get("result", {}), response
        assert not response["result"].get("isError"), response
        return json.loads(response["result"]["content"][0]["text"])["project_path"]


class LegacyClient(Client):
    def __init__(self, process):
        super().__init__(process)
        hello = {"protocolVersion": "2025-06-18", "capabilities": CAPABILITIES}
        self.request("initialize", hello | {"clientInfo": CLIENT})
        self.send(method="notifications/initialized")

    def call(self, reply):
        question = self.request("tools/call", CALL)
        assert question["method"] == "roots/list"
        if reply:
            self.send(id=question["id"], **reply)
        response = self.receive()
        if response.get("method") == "notifications/cancelled":
            response = self.receive()
        return response


class ModernClient(Client):
    def call(self, reply):
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": CAPABILITIES,
            "io.modelcontextprotocol/clientInfo": CLIENT,
        }
        params = CALL | {"_meta": meta}
        question = self.request("tools/call", params)["result"]
        params["requestState"] = question["requestState"]
        if reply:
            answer = reply.get("result", reply)
            params["inputResponses"] = dict.fromkeys(question["inputRequests"], answer)
        return self.request("tools/call", params)


@contextmanager
def serving(kind, folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([BIN / "lore", "mcp", "serve"], cwd=folder, **pipes) as process:
        yield kind(process)


@pytest.fixture(params=[LegacyClient, ModernClient])
def client(request, home):
    with serving(request.param, home) as started:
        yield started


def roots(*uris):
    return {"result": {"roots": [{"uri": uri} for uri in uris]}}


def test_any_spelling_of_a_folder_counts(client, tmp_path):
    repo = new_repository(tmp_path / "my wörk #1")
    escaped = repo.as_uri().removeprefix("file://")
    for uri in (
        str(repo),
        escaped,
        f"file://{escaped}",
        f"file://{repo}",
        f"file:{escaped}",
        f"file://localhost{escaped}/",
        f"file://devbox{escaped}",
        f"vscode-remote://ssh-remote%2Bdevbox{escaped}",
        f"vscode-remote://[bad{escaped}",
    ):
        assert client.project(roots(uri)) == str(repo), uri


def test_a_percent_sign_in_a_folders_name(client, tmp_path):
    literal = new_repository(tmp_path / "a%20b")
    spaced = new_repository(tmp_path / "a b")
    assert client.project(roots(str(literal))) == str(literal)
    assert client.project(roots(literal.as_uri())) == str(literal)
    assert client.project(roots(spaced.as_uri())) == str(spaced)


def test_useless_roots_are_passed_over(client, repo, home):
    os.mkdir(home / "relative")
    useless = ["", "relative", "x:relative", "/no/where", "/a\0b", "file:///%00", "s3://bucket", 7]
    useless += [f"https://example.com{repo}", str(repo / "README.md"), None]
    assert client.project(roots(*useless)) == str(home)
    assert client.project(roots(*useless, str(repo))) == str(repo)
    assert client.project({"result": {"roots": [None, {}, [], str(repo)]}}) == str(repo)


def test_without_an_answer_the_working_folder_counts(client, home):
    for reply in (FAILURE, {"result": {}}, {"result": {"roots": None}}, {"result": {"roots": 1}}):
        assert client.project(reply) == str(home), reply
    assert client.project(None) == str(home)
