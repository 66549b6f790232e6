"""The guide's commands and programs, in their order, as a newcomer would type them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import perturb
from perturb.data.load import load
from tests.conftest import ROOT
from tests.helpers import write_rows

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "guide.md").read_text(encoding="utf-8"), re.DOTALL)


def replies_for_the_terminal(truth):
    """Return what a person would type. The order of the questions is found on a copy of the run."""
    asked = []
    perturb.run(data="answers.jsonl", n=300, detectors=["regex", "mine.py:check high=supported"], out="copy")
    perturb.label("copy", lambda answer: asked.append(truth[answer.id]) or asked[-1], labels="copy.jsonl")
    return "".join("y\n" if is_wrong else "n\n" for is_wrong in asked)


def test_the_guide_leads_to_a_saved_choice_that_passes_its_gate(cli):
    items = list(load("demo")[0])
    write_rows("answers.jsonl", [item.model_dump(include={"id", "question", "passages", "answer"}) for item in items])
    checker, program = (text for language, text in BLOCKS if language == "python")
    Path("mine.py").write_text(checker)
    for command in (text for language, text in BLOCKS if language == "sh"):
        name, *words = shlex.split(command)
        typed = replies_for_the_terminal({item.id: item.hallucinated for item in items}) if "label" in words else None
        assert name == "perturb"
        cli(*words, input=typed)
    assert perturb.load_run("audit").summary["labelled"] == 50
    assert 'failures="0"' in Path("audit.xml").read_text()
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True\n"


def test_every_link_between_pages_has_a_target():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
                assert anchor in anchors, (page.name, path, anchor)
