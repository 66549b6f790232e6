"""The settings in docs/servers.md, as a shell passes them, against mocks built from each service's documentation."""

import re
import subprocess
from pathlib import Path

import pytest

import perturb
from tests.server import Reply, audit, chat, prompt_of

PAGE = (Path(__file__).parent.parent / "docs" / "servers.md").read_text(encoding="utf-8")
KEY = "made-up-key-0123"


def documented(server, words):
    """The spec of the one command that has `words`, with the mock's address in place of the service's."""
    (quoted,) = (spec for spec in re.findall(r'perturb try (".*")$', PAGE, re.MULTILINE) if words in spec)
    spec = subprocess.run(["sh", "-c", f"printf %s {quoted}"], capture_output=True, text=True, check=True).stdout
    spec, replaced = re.subn(r"url=https?://[^/]+", f"url={server.url.removesuffix('/v1')}", spec)
    assert replaced == 1
    return spec


def service(server, path, header, answer):
    """Answers only at `path`, and only to a request that has `header`."""

    def reply(request):
        name, value = header
        if server.sent_headers[0][name] != value:
            return Reply({"error": "Unauthorized"}, 401)
        return answer(request) if server.paths[0] == path else Reply({"error": "Not found"}, 404)

    return reply


def judging(request):
    return chat("no" if "nine" in prompt_of(request) else "yes")


def assert_every_edit_is_caught(cli, spec):
    cli(*audit(spec))
    (result,) = perturb.load_run("run").summary["results"]
    assert (result["n"], result["newly_flagged"], result["errors"]) == (2, 2, 0)


@pytest.mark.parametrize(
    ("words", "path", "header"),
    [
        ("openai/v1", "/openai/v1/chat/completions", ("Authorization", f"Bearer {KEY}")),
        ("api-version", "/openai/deployments/DEPLOYMENT/chat/completions?api-version=2024-10-21", ("api-key", KEY)),
    ],
)
def test_azure_openai(server, cli, monkeypatch, words, path, header):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-azure")
    server.script = [service(server, path, header, judging)]
    assert_every_edit_is_caught(cli, documented(server, words))
    assert "not-for-azure" not in str(server.sent_headers[0])


def test_vllm(server, cli, monkeypatch):
    def qwen3(request):
        thinks = request.get("chat_template_kwargs", {}).get("enable_thinking", True)
        return chat(None, "length", message={"reasoning": "Let me see"}) if thinks else judging(request)

    monkeypatch.setenv("VLLM_API_KEY", KEY)
    server.script = [service(server, "/v1/chat/completions", ("Authorization", f"Bearer {KEY}"), qwen3)]
    assert_every_edit_is_caught(cli, documented(server, "Qwen3"))
