"""A kind's version says which cases it makes, so that runs of different rules are not compared as if alike."""

import json
from functools import cache

import pytest

from perturb.data.load import load
from perturb.edits.catalogue import catalogue, describe
from perturb.edits.generate import make_cases
from perturb.records import digest
from tests.conftest import ROOT

# By kind and version, a digest of its cases on the demo data. Add to it, and change no line unless the data changes.
RECORDED = json.loads((ROOT / "tests" / "fixtures" / "kind-versions.json").read_text(encoding="utf-8"))


@cache
def demo_cases():
    items = list(load("demo")[0])
    return make_cases(items, [item.entry for item in items], catalogue(), n=None, seed=0, per_answer=3)[0]


def digest_of(name):
    return digest([(case.id, case.size, case.twin_passages) for case in demo_cases() if case.kind == name])


@pytest.mark.parametrize("name", catalogue())
def test_a_kind_whose_cases_change_has_a_new_version(name):
    key = f"{name} {describe(catalogue()[name]).version}"
    assert key in RECORDED, f'Add "{key}": "{digest_of(name)}" to tests/fixtures/kind-versions.json.'
    assert digest_of(name) == RECORDED[key], f"The cases of {name} have changed. Raise its version."
