"""A detector gets its own scores, and never another's or an earlier version's."""

import json
import os
import re
import subprocess
import sys
import uuid
from collections import deque
from dataclasses import dataclass
from functools import cache, partial, wraps
from pathlib import Path
from types import MappingProxyType, ModuleType, SimpleNamespace

import numpy as np
import pytest

import perturb
from perturb import Verdict
from perturb.errors import BadInput
from perturb.scoring.spec import prepare
from tests.helpers import text, verdict
from tests.pairs import TEXTS, audit, command, returning, scores, write

CACHED = "high=unsupported version=1 name=c"
SPEC = "check.py:check high=unsupported"


def fingerprint(detector):
    return prepare((detector, CACHED)).info.fingerprint


def notebook(source, namespace=None, filename="<cell>"):
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    exec(compile(source, filename, "exec"), namespace)
    return namespace["check"]


def closure(value):
    return lambda question, passages, answer: value


def takes(question, passages, answer, *more, value=0):
    return value


def decorated(value):
    @wraps(takes)
    def wrapper(*args, **options):
        return takes(*args, **options) + value

    return wrapper


def in_module(value):
    settings = ModuleType("settings")
    settings.LIMIT = value
    return notebook(returning("settings.LIMIT"), {"settings": settings})


def tensor(value):
    import torch

    layer = torch.nn.Linear(2, 1, bias=False)
    torch.nn.init.constant_(layer.weight, value)
    return closure(layer)


@dataclass
class Callable:
    value: object

    def __call__(self, question, passages, answer):
        return self.value


@dataclass(slots=True)
class Slotted:
    value: object

    def score(self, inputs):
        return [Verdict(score=self.value) for _ in inputs]


CLASS = """
class Checker:
    {member}
    def __call__(self, question, passages, answer): return self.value
check = Checker()"""
MAKERS = {
    "closure": closure,
    "closure in a closure": lambda v: closure(closure(v)),
    "default": lambda v: lambda question, passages, answer, value=v: value,
    "keyword default": lambda v: lambda question, passages, answer, *, value=v: value,
    "partial": lambda v: partial(takes, value=v),
    "positional partial": lambda v: partial(lambda value, question, passages, answer: value, v),
    "nested partial": lambda v: closure(partial(takes, value=v)),
    "two lambdas on a line": lambda v: [lambda question, passages, answer: 0, lambda question, passages, answer: 1][v],
    "decorator": decorated,
    "memoised": lambda v: cache(closure(v)),
    "callable object": Callable,
    "bound method": lambda v: Callable(v).__call__,
    "method of a held object": lambda v: closure(Callable(v).__call__),
    "method of a built-in": lambda v: closure({"a": v}.get),
    "slots": Slotted,
    "nested state": lambda v: Callable({"rules": [SimpleNamespace(limit={v})]}),
    "max_tokens": lambda v: Callable({"max_tokens": v}),
    "read-only mapping": lambda v: closure(MappingProxyType({"a": v})),
    "view": lambda v: closure({v: 0}.keys()),
    "queue": lambda v: closure(deque([v])),
    "pattern": lambda v: closure(re.compile(str(v))),
    "array": lambda v: closure(np.full(3, v)),
    "weights": tensor,
    "notebook body": lambda v: notebook(returning(v)),
    "notebook operator": lambda v: notebook(returning(f"len(answer) {'<>'[v]} 5")),
    "notebook name": lambda v: notebook(returning(f"answer.{('isupper', 'islower')[v]}()")),
    "notebook global": lambda v: notebook(returning("[LIMIT for _ in passages][0]", f"LIMIT = {v}")),
    "notebook helper": lambda v: notebook(returning("helper()", f"def helper(): return {v}")),
    "class attribute": lambda v: notebook(CLASS.format(member=f"value = {v}")),
    "property": lambda v: notebook(CLASS.format(member=f"value = property(lambda self: {v})")),
    "static method": lambda v: notebook(CLASS.format(member=f"value = staticmethod(lambda: {v})")),
    "module attribute": in_module,
    "base class": lambda v: type("Derived", (type(notebook(CLASS.format(member=f"value = {v}"))),), {})(),
    "one name in two places": lambda v: notebook(
        returning("LIMIT and other", f"LIMIT = {v}"), {"other": notebook(returning("LIMIT", "LIMIT = 5"))}
    ),
    "an installed checker's own global": lambda v: notebook(
        returning("LIMIT"), {"__name__": "checker", "LIMIT": v}, "site-packages/checker.py"
    ),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_whatever_changes_a_score_changes_the_identity(make):
    assert fingerprint(make(0)) == fingerprint(make(0)) != fingerprint(make(1))


def test_the_cache_never_serves_another_functions_scores():
    assert [scores(audit((closure(value), CACHED))) for value in (1, 0)] == [{1}, {0}]


def test_a_new_key_or_line_number_is_no_change():
    one, other = (
        notebook(returning("API_KEY and client", f"API_KEY = {k!r}\nclient = {{'api_key': {k!r}}}")) for k in "ab"
    )
    assert fingerprint(one) == fingerprint(other)
    assert fingerprint(notebook(returning(0))) == fingerprint(notebook(returning(0, "\n\n")))


@pytest.mark.parametrize(("filename", "counts"), [("site-packages/wrapping.py", False), ("mine.py", True)])
def test_a_random_id_counts_unless_a_library_made_it_for_its_wrapper(filename, counts):
    namespace = {"__name__": "wrapping"}
    exec(compile("def wrap(tag): return lambda: tag", filename, "exec"), namespace)
    assert len({fingerprint(closure(namespace["wrap"](uuid.uuid4().hex))) for _ in range(2)}) == 1 + counts


def test_a_librarys_version_counts(monkeypatch):
    before = fingerprint(closure(np.isscalar))
    monkeypatch.setattr(np, "__version__", "99")
    assert fingerprint(closure(np.isscalar)) != before


def test_a_function_from_python_is_known_by_the_modules_that_it_uses_but_not_by_its_script():
    def found(script, early, late):
        write("early.py", early)
        write("late.py", late)
        write(
            "script.py",
            source := "def check(question, passages, answer):\n    import late\n    return early\n" + script,
        )
        module = ModuleType("early")
        module.__file__ = "early.py"
        return fingerprint(notebook(source, {"early": module}, "script.py"))

    assert found("", "", "") == found("max_calls = 9", "", "")
    assert len({found("", "", ""), found("", "a = 1", ""), found("", "", "a = 1")}) == 3


def test_a_judges_max_tokens_counts_but_its_pace_does_not(server):
    plain, short, quick = (
        prepare(f"judge url={server.url} model=m {more}").info.fingerprint
        for more in ("", "max_tokens=9", "concurrency=4 timeout=5 retries=0")
    )
    assert quick == plain != short


@pytest.mark.parametrize(
    ("source", "helper"),
    [
        (returning("helpers.value()", "import helpers"), "helpers.py"),
        (returning("value()", "from tools.deep import value"), "tools/deep.py"),
        ("def check(question, passages, answer):\n    from helpers import value\n    return value()", "helpers.py"),
        (
            "def check(question, passages, answer):\n    from tools import deep\n    return deep.value()",
            "tools/deep.py",
        ),
        ("def check(question, passages, answer):\n    import middle\n    return middle.value()", "helpers.py"),
        (returning("VALUE", "import importlib\nVALUE = importlib.import_module('helpers').value()"), "helpers.py"),
    ],
)
def test_a_helper_module_counts_and_each_project_has_its_own(source, helper, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    found = []
    for project, value in [("a", 0), ("b", 1), ("b", 2)]:
        write(f"{project}/check.py", source)
        write(f"{project}/middle.py", "from helpers import value")
        write(f"{project}/{helper}", f"def value(): return {value}")
        os.utime(f"{project}/{helper}", (0, 0))  # as two saves within a second look to Python
        with monkeypatch.context() as patch:
            patch.chdir(project)
            found.append(fingerprint("check.py:check"))
            assert verdict(SPEC).score == value
    assert len(set(found)) == 3


def test_two_projects_in_one_run_use_their_own_helpers():
    for name, value in {"a": 0, "b": 1}.items():
        write(f"{name}/check.py", "def check(question, passages, answer):\n    import limits\n    return limits.VALUE")
        write(f"{name}/limits.py", f"VALUE = {value}")
    run = audit(*(f"{name}/check.py:check high=unsupported name={name}" for name in "ab"))
    assert [run.verdict(name, run.cases[0].id, "edited").score for name in "ab"] == [0, 1]
    assert "limits" not in sys.modules


def test_a_helper_is_the_same_module_on_import_and_in_a_call():
    write("limits.py", "VALUE = 0")
    write("check.py", returning("__import__('limits').VALUE", "import limits\nlimits.VALUE = 1"))
    assert verdict(SPEC).score == 1


def test_the_environment_and_what_is_read_on_import_count(monkeypatch):
    write("check.py", returning("os.environ.get('JUDGE_MODEL') and PROMPT", "import os\nPROMPT = open('p.txt').read()"))
    found = set()
    for model, prompt, other in [("a", "x", "1"), ("a", "x", "2"), ("b", "x", "2"), ("b", "y", "2")]:
        monkeypatch.setenv("JUDGE_MODEL", model)
        monkeypatch.setenv("UNREAD", other)
        write("p.txt", prompt)
        found.add(fingerprint("check.py:check"))
    assert len(found) == 3


def test_the_identity_is_the_same_in_every_process():
    before = """import logging, random, re, threading, uuid, httpx
STATE = [{"_own_hash": hash("a")}, set("abcdefgh"), {w: 1 for w in set("abcdefgh")}, re.compile("a"),
         threading.Lock(), uuid.uuid4(), random.Random(), logging.getLogger("x"), httpx.Client(),
         open("log", "a"), object()]"""
    write("check.py", returning("answer in {'a', 'b', 'c', 'd'} and STATE", before))
    code = f"from perturb.scoring.spec import prepare; print(prepare({SPEC!r}).info.fingerprint)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == prepare(SPEC).info.fingerprint


def test_what_a_detector_does_to_itself_is_no_change_but_what_the_user_does_is():
    class Lazy:
        def __init__(self):
            self.limit, self.seen = 0, []

        def __call__(self, question, passages, answer):
            self.network = "loaded late"
            self.seen.append(answer)
            return self.limit

    detector = Lazy()
    audit((detector, CACHED), max_calls=3, out="run")
    perturb.score("run", detectors=[(detector, CACHED)])
    assert scores(audit((detector, CACHED))) == {0}
    assert len(detector.seen) == TEXTS
    detector.limit = 1
    with pytest.raises(BadInput, match=r"\(limit\)"):
        audit((detector, CACHED), out="run")


def test_a_function_redefined_in_a_notebook_is_refused():
    audit((notebook(returning("'wrong' in answer")), "high=unsupported"), out="run")
    blind = (notebook(returning("False")), "high=unsupported")
    with pytest.raises(BadInput, match="code of check has changed"):
        audit(blind, out="run")
    assert scores(audit(blind, out="run", drop="check")) == {0}


@pytest.mark.parametrize("again", ["run", "score", "score --detector"])
def test_a_function_changed_after_a_failed_call_is_refused(cli, again):
    write("check.py", returning("1 / (answer != 'wrong 0')"))
    perturb.run(data=command(SPEC)[2], kinds="given", detectors=SPEC, out="run")
    stored = Path("run/verdicts.jsonl").read_bytes()
    write("check.py", returning(0))
    words = {"run": command(SPEC, "--out", "run"), "score": ["score", "run"]}.get(
        again, ["score", "run", "--detector", SPEC]
    )
    assert f'--drop check --detector "{SPEC}"' in cli(*words, status=2).stderr
    assert Path("run/verdicts.jsonl").read_bytes() == stored


def test_a_function_that_never_scored_may_be_mended():
    write("check.py", returning("1 / 0"))
    audit(SPEC, out="run")
    write("check.py", returning(1))
    assert scores(perturb.score("run")) == {1}


def test_a_finished_detector_that_has_changed_is_left_alone_with_a_warning(caplog):
    write("check.py", returning(1))
    before = audit(SPEC, "regex", max_calls=TEXTS, out="run").manifest["detectors"][0]
    write("check.py", returning(0))
    run = perturb.score("run")
    after = run.manifest["detectors"][0]
    assert (scores(run), after["parts"], run.exit_status) == ({1}, before["parts"], 0)
    assert "figures are those of the earlier code" in after["warnings"][0]
    assert after["warnings"][0] in caplog.text
    with pytest.raises(BadInput, match="has changed"):
        audit(SPEC, out="run")


def test_a_value_can_be_ignored_but_code_cannot():
    write("check.py", returning("STARTED and 1", "import time\nSTARTED = time.time()"))
    audit(SPEC, max_calls=3, out="run")
    with pytest.raises(BadInput, match="add ignore=STARTED to"):
        perturb.score("run")
    assert perturb.score("run", detectors=f"{SPEC} ignore=STARTED").exit_status == 0
    assert prepare(f"{SPEC} ignore=STARTED").info.fingerprint == prepare(f"{SPEC} ignore=STARTED").info.fingerprint
    with pytest.raises(BadInput, match="ignore="):
        prepare(f"{SPEC} ignore=check.py")


@pytest.mark.parametrize(("version", "warned"), [("", True), ("version=1", False)])
def test_earlier_scores_that_nothing_vouches_for_get_a_warning(version, warned):
    write("check.py", returning(1))
    first, again = (audit(f"{SPEC} {version}", out="run").manifest["detectors"][0]["warnings"] for _ in range(2))
    assert (first, "keeps its earlier scores" in "".join(again)) == ([], warned)


def test_a_run_of_the_last_release_resumes_unless_its_file_has_changed():
    write("check.py", returning(1))
    audit(f"{SPEC} version=1", max_calls=3, out="run")
    manifest = json.loads(Path("run/manifest.json").read_text())
    del manifest["detectors"][0]["parts"]
    manifest["format"] = 2
    manifest["detectors"][0] |= {"settings": {"concurrency": 1}, "code": "4ab4cd54"}
    write("run/manifest.json", json.dumps(manifest))
    write("check.py", returning(0))
    with pytest.raises(BadInput, match="its file"):
        perturb.score("run")
    write("check.py", returning(1))
    assert perturb.score("run").exit_status == 0


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ("regex min_overlap=0.9", r"\(min_overlap\)"),
        ("regex version=2", r"\(version\)"),
        ("regex threshold=0.9", "--threshold"),
    ],
)
def test_other_settings_are_refused_by_name(changed, message):
    audit("regex", out="run")
    with pytest.raises(BadInput, match=message):
        audit(changed, out="run")


def test_traits_that_are_objects():
    detector = Callable(0)
    detector.model, detector.version, detector.note = SimpleNamespace(name_or_path="org/net"), 2, object()
    detector.score = lambda inputs: [Verdict(score=0)]
    info = prepare(detector).info
    assert (info.model, info.version, info.note) == ("org/net", "2", "object")
    assert verdict(detector, text("a")).score == 0
