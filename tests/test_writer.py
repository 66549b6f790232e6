"""Calling a writer: what it costs, what is kept, and what the run says of it."""

import json
import re
from pathlib import Path

import pytest

import perturb
from perturb.errors import BadInput
from tests.helpers import named, plans, reads, row, write_rows
from tests.server import GOOD, Reply, chat, prompt_of
from tests.test_keys import KEY, MARK, written


def write(prompt):
    """A faultless writer for `plans`."""
    answer = re.search(r"<answer>\n(.*)\n</answer>", prompt)[1]
    changes = {
        "number": (price := re.search(r"\$\d+", answer)[0], price.replace("$2", "$3")),
        "phrase": ("a month", "a month with phone support"),
        "paraphrase": ("a month", "each month"),
        "wrong-period": ("month", "year"),
    }
    return {
        "edits": [
            {"type": name, "old": old, "new": new, "evidence": answer, "twin": [{"old": old, "new": new}]}
            for name, (old, new) in changes.items()
            if f"- {name}:" in prompt
        ]
    }


def writing(request):
    return chat(json.dumps(write(prompt_of(request))), usage={"prompt_tokens": 800, "completion_tokens": 200})


@pytest.fixture
def command(server):
    server.script = [writing]
    write_rows("plans.jsonl", plans(40))
    return ["--data", "plans.jsonl", "--n", "8", "--writer", f"chat url={server.url} model=big-1 retries=0"]


def counts(path="run"):
    return {kind["name"]: kind["cases"] for kind in perturb.load_run(path).manifest["kinds"] if kind["cases"]}


def test_one_call_an_answer_adds_every_written_kind_to_the_default_ones(cli, server, command):
    printed = cli("run", *command, "--detector", "regex", "--out", "run").output
    run = perturb.load_run("run")
    assert len(server.requests) == 8
    assert server.requests[0]["response_format"]["type"] == "json_schema"
    assert counts().items() >= {"numbers": 8, "written:number": 8, "written:phrase": 8, "written:paraphrase": 8}.items()
    assert (row(run, "written:number")["rate"], row(run, "written:number")["twin_net"]) == (1, 1)
    assert row(run, "written:paraphrase")["expect"] == "pass"
    writer = run.summary["writer"]
    assert (writer["model"], writer["asked"], writer["tokens"]) == ("big-1", 8, 8000)
    assert "model-written (big-1)" in printed
    assert "--writer 'chat url=" in run.manifest["command"]


def test_only_the_types_that_are_named_are_asked_for(cli, server, command):
    cli("generate", *command, "--kind", "written:phrase", "--no-twins", "--out", "run")
    assert counts() == {"written:phrase": 8}
    assert "- number:" not in prompt_of(server.requests[0])
    assert not any(case.twin_passages for case in perturb.load_run("run").cases)


@pytest.mark.parametrize("stage", [["generate", "--out", "run"], ["run", "--detector", "regex"]])
def test_a_dry_run_shows_the_calls_and_makes_none(cli, server, command, stage):
    printed = cli(*stage, *command, "--dry-run").output
    assert re.search(rf"big-1 \(writer\) +127.0.0.1:{server.server_port} +8 +0", printed)
    assert "up to 152 texts" in printed
    assert not server.requests
    assert not Path("run").exists() and not Path("runs").exists()


def test_replies_are_cached_until_the_cache_is_cleared(cli, server, command):
    command = [*command[:-1], f"{command[-1]} version=1"]
    cli("generate", *command, "--out", "first")
    plan = json.loads(cli("run", *command, "--n", "10", "--detector", "regex", "--dry-run", "--json").stdout)
    assert (plan["writer"]["calls"], plan["writer"]["cached"], plan["writer"]["measured"]) == (2, 8, True)
    cli("generate", *command, "--out", "second")
    assert len(server.requests) == 8
    assert Path("first/cases.jsonl").read_bytes() == Path("second/cases.jsonl").read_bytes()
    assert perturb.cache_info()["replies"] == {"big-1": 8}
    cli("generate", *command[:-1], f"{command[-1]} temperature=1", "--out", "warmer")
    assert len(server.requests) == 16
    perturb.clear_cache()
    assert perturb.cache_info()["replies"] == {}


def test_max_calls_bounds_writer_and_detectors_together_and_nothing_is_asked_twice(cli, server, command):
    server.script = [lambda request: writing(request) if request["model"] == "big-1" else GOOD]
    words = ["run", *command, "--kind", "written", "--detector", f"judge url={server.url} model=j", "--no-cache"]
    printed = cli(*words, "--max-calls", "5", status=3).output
    (out,) = Path("runs").iterdir()
    assert "3 answers left" in printed and f"--out {out}" in printed
    assert f"--out {out}" in cli("score", out, status=2).output
    cli(*words, "--max-calls", "5", "--out", out, status=3)
    assert [request["model"] for request in server.requests] == ["big-1"] * 8 + ["j"] * 2
    cli("score", out)
    assert counts(out)["written:number"] == 8


def test_failed_calls_stop_the_run_and_are_retried(cli, server, command):
    server.script = [writing, Reply("overloaded", 500), writing]
    assert (
        "failed on 1 of 8 answers, such as p27: HTTP 500" in cli("generate", *command, "--out", "run", status=3).output
    )
    cli("generate", *command, "--out", "run")
    assert (len(server.requests), counts()["written:number"]) == (9, 8)


def test_an_answer_that_fails_twice_is_left_out(cli, server, command):
    server.script = [lambda request: Reply("no", 400) if "Plan 1027" in prompt_of(request) else writing(request)]
    cli("generate", *command, "--out", "run", status=3)
    assert "failed on 1 of 8" in cli("generate", *command, "--out", "run").output
    assert (len(server.requests), counts()["written:number"]) == (9, 7)


def test_a_rare_failure_is_counted_and_quoted_only_with_text(cli, server, command):
    server.script = [writing, Reply("Plan 1000 is too long for the context window", 400), writing]
    cli("run", *command, "--n", "30", "--kind", "written:number", "--detector", "regex", "--out", "run")
    run = perturb.load_run("run")
    assert run.manifest["kinds"][0]["declines"] == {"the writer's call failed": 1}
    assert "failed on 1 of 30 answers" in run.report(format="md") and "Plan 1000" in run.report(format="json")
    assert "Plan 1000" not in run.report(format="json", no_text=True)


def test_a_writer_that_never_answers_is_stopped_early_and_can_be_replaced(cli, server, command):
    server.script = [chat("", finish_reason="length")]
    assert "raise max_tokens=" in cli("generate", *command, "--out", "run", status=3).output
    assert len(server.requests) == 2 * 6  # Each is tried again with more room.
    server.script = [writing]
    cli("generate", *command[:-1], f"{command[-1]} max_tokens=9000", "--out", "run")
    assert "differs in --writer" in cli("generate", *command, "--out", "run", status=2).output
    assert "differs in --writer" in cli("generate", *command[:-2], "--out", "run", status=2).output


def test_filtered_refused_and_cut_off_replies_are_counted_by_reason(cli, server, command):
    command = [*command[:-1], f"{command[-1]} version=1"]
    refusal, cut = chat("", message={"refusal": "No."}), chat('{"edits": [{"type": "num', finish_reason="length")
    server.script = [chat("", finish_reason="content_filter"), refusal, cut, chat("Hello \ud83d"), writing]
    cli("generate", *command, "--kind", "written:number", "--out", "run")
    assert perturb.load_run("run").manifest["kinds"][0]["declines"] == {
        "blocked by the server's content filter": 1,
        "the writer refused": 1,
        "the reply was cut off at max_tokens": 1,
        "the reply is not the JSON asked for": 1,
    }
    assert "“Hello ?”" in cli("show", "run", "--declined").output
    assert any("4 of the writer's 8 replies" in notice for notice in perturb.load_run("run").summary["notices"])
    cli("generate", *command, "--kind", "written:number", "--out", "again")
    assert (len(server.requests), counts("again")) == (12, {"written:number": 8})


def test_calls_at_once_give_the_same_cases(cli, command):
    cli("generate", *command, "--no-cache", "--out", "one")
    cli("generate", *command[:-1], f"{command[-1]} concurrency=4", "--no-cache", "--out", "four")
    assert Path("one/cases.jsonl").read_bytes() == Path("four/cases.jsonl").read_bytes()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--min-catch", "written:numbr=0.5"], "Did you mean 'written:number'"),
        (["--kind", "written:numbr"], "Did you mean 'written:number'"),
        (["--detector", "regexp"], "Did you mean 'regex'"),
        (["--error", "number=A number."], "built-in kind"),
        (["--error", "a b=A slip."], "letters, digits and hyphens"),
        (["--error", "slip="], "in a sentence"),
        (["--writer", "chat url=http://localhost:1"], "model="),
        (["--writer", "chta"], "Did you mean 'chat'"),
        (["--writer", "ragtruth"], "has edits for RAGTruth's QA test split"),
    ],
)
def test_a_mistake_is_refused_before_any_call(cli, server, command, words, message):
    assert message in cli("run", *command, "--detector", "regex name=r", *words, status=2).output
    assert not server.requests and not Path("runs").exists()


def test_a_written_kind_needs_a_writer(cli):
    assert "needs --writer" in cli("run", "--data", "demo", "--kind", "written:name", status=2).output


def test_no_key_is_kept(cli, server, command, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = [lambda request: chat(f"{request} {server.paths[-1]} {dict(server.sent_headers[-1])}")]
    for number, spec in enumerate(
        [" key_env=OPENAI_API_KEY", f"?key=x{MARK}1", f""" extra='{{"api_key":"x{MARK}2"}}'"""]
    ):
        printed = cli("generate", *command[:-1], f"chat model=m url={server.url}{spec}", "--out", f"run{number}").output
        assert MARK not in printed + written()
        assert MARK in f"{server.requests[-1]} {server.paths[-1]} {server.sent_headers[-1]}"


@pytest.mark.parametrize(("model", "warned"), [("acme/Big-1-0613", True), ("big-1", True), ("big-12", False)])
def test_a_detector_that_is_the_writer_gets_a_warning(cli, server, command, model, warned):
    cli("generate", *command, "--n", "1", "--kind", "written:number", "--out", "run")
    server.script = [GOOD]
    cli("score", "run", "--detector", f"judge url={server.url} model={model}")
    assert any("also this run's writer" in notice for notice in perturb.load_run("run").summary["notices"]) == warned


def test_an_error_described_in_the_settings_is_a_kind(cli, server, command):
    Path("perturb.toml").write_text('[errors]\nwrong-period = "A price is given for another period, as {x} = y."\n')
    cli(
        "run",
        *command,
        "--n",
        "30",
        "--detector",
        "regex",
        "--min-catch",
        "written:wrong-period=0.5",
        "--out",
        "run",
        status=1,
    )
    assert "- wrong-period: A price is given for another period, as {x} = y." in prompt_of(server.requests[0])
    assert counts()["written:wrong-period"] == 30
    assert "--error 'wrong-period=A price" in perturb.load_run("run").manifest["command"]
    assert "not made: wrong-period" in cli("generate", "--data", "plans.jsonl", "--out", "plain").output


def test_a_function_in_a_file_is_cached_until_it_changes(cli):
    write_rows("plans.jsonl", plans(3))
    code = (
        "from tests.test_writer import write\nasync def ask(prompt):\n    print('called')\n    return write(prompt)\n"
    )
    calls = []
    for number, text in enumerate([code, code, code.replace("print('called')", "print('called', 2)")]):
        Path("mine.py").write_text(text)
        printed = cli(
            "generate", "--data", "plans.jsonl", "--writer", "mine.py:ask version=1", "--out", f"run{number}"
        ).output
        calls.append(printed.count("called"))
        assert counts(f"run{number}")["written:number"] == 3
    assert calls == [3, 0, 3]


def test_a_function_must_take_a_prompt_and_return_a_reply():
    with pytest.raises(BadInput, match=r"must take \(prompt\)"):
        perturb.generate(data=plans(2), writer=reads, out="run")
    with pytest.raises(perturb.PerturbError, match="not NoneType"):
        perturb.generate(data=plans(2), writer=lambda prompt: None, out="run")


def test_written_cases_can_be_varied_and_held_to_a_baseline():
    options = {"data": plans(30), "kinds": "written:number", "detectors": [named(reads)]}
    first = perturb.run(**options, writer=write, vary="disguise", vary_n=3, out="first")
    assert {case.level for case in first.varied} >= {"bold", "addressed"}
    blind = options | {"detectors": [named(lambda question, passages, answer: 0)]}
    assert perturb.run(**blind, writer=write, baseline=first, out="second").exit_status == 1


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_exported_prompts_are_read_back(cli, server, command, ending):
    import pandas

    cli("prompts", *command[:4], "--out", "prompts.jsonl")
    asked = [json.loads(line) for line in Path("prompts.jsonl").read_text().splitlines()]
    replies = [{"id": one["id"], "reply": write(one["prompt"])} for one in asked]
    write_rows("replies.jsonl", replies)
    pandas.DataFrame([one | {"reply": json.dumps(one["reply"])} for one in replies]).to_csv("replies.csv")
    cli("generate", *command[:-1], f"recorded file=replies.{ending}", "--max-calls", "0", "--out", "recorded")
    cli("generate", *command, "--out", "called")
    assert [one["prompt"] for one in asked] == [prompt_of(request) for request in server.requests]
    assert Path("recorded/cases.jsonl").read_bytes() == Path("called/cases.jsonl").read_bytes()
    assert "may hold your work" in cli("export", "recorded", "--out", f"replies.{ending}", status=2).output
    assert "may hold your work" in cli("prompts", *command[:4], "--out", "plans.jsonl", status=2).output


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "p0", "prompt": "?"}], "column in replies.jsonl: 'reply'"),
        ([{"id": "other", "reply": "{}"}], "none for this data's answers"),
        ([{"id": "p0", "reply": "{}"}, {"id": "p0", "reply": "[]"}], "two different replies"),
    ],
)
def test_replies_that_do_not_fit_are_refused(rows, message):
    with pytest.raises(BadInput, match=message):
        perturb.generate(data=plans(2), writer=f"recorded file={write_rows('replies.jsonl', rows)}", out="run")


def test_the_rules_name_the_writer_for_another_language(cli):
    text = "El plan mensual cuesta 15 euros y se paga con tarjeta."
    write_rows("es.jsonl", [{"passages": [text], "answer": text}])
    assert "--writer edits any language" in " ".join(
        cli("generate", "--data", "es.jsonl", "--out", "run", status=3).output.split()
    )
    assert "--writer" in cli("show", "run", "--declined").output
