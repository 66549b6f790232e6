"""Find out which errors a grounding checker will miss. Submodules are private; this is the API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from perturb.audit.checker import load_checker
    from perturb.audit.deciding import decide
    from perturb.audit.labelling import label
    from perturb.audit.listing import cache_info, clear_cache, list_detectors, list_kinds, list_runs
    from perturb.audit.outputs import junit_if_stopped
    from perturb.audit.reviewing import export_labels, import_labels, review
    from perturb.audit.run import Run, load_run
    from perturb.audit.stages import estimate, generate, prompts, run, score
    from perturb.edits.kind import Kind
    from perturb.errors import PerturbError
    from perturb.records import Case, Edit, Input, Item, Verdict
    from perturb.report import views
    from perturb.scoring.detector import Detector
    from perturb.scoring.trying import try_detector

__version__ = "0.2.0"
__all__ = [
    "Case",
    "Detector",
    "Edit",
    "Input",
    "Item",
    "Kind",
    "PerturbError",
    "Run",
    "Verdict",
    "cache_info",
    "clear_cache",
    "decide",
    "estimate",
    "export_labels",
    "generate",
    "import_labels",
    "junit_if_stopped",
    "label",
    "list_detectors",
    "list_kinds",
    "list_runs",
    "load_checker",
    "load_run",
    "prompts",
    "review",
    "run",
    "score",
    "try_detector",
    "views",
]

# Names load on first use, so that `perturb --help` imports only Click.
_HOMES = {
    "audit.checker": ("load_checker",),
    "audit.deciding": ("decide",),
    "audit.labelling": ("label",),
    "audit.outputs": ("junit_if_stopped",),
    "audit.listing": ("cache_info", "clear_cache", "list_detectors", "list_kinds", "list_runs"),
    "audit.reviewing": ("export_labels", "import_labels", "review"),
    "audit.run": ("Run", "load_run"),
    "audit.stages": ("estimate", "generate", "prompts", "run", "score"),
    "edits.kind": ("Kind",),
    "errors": ("PerturbError",),
    "records": ("Case", "Edit", "Input", "Item", "Verdict"),
    "scoring.detector": ("Detector",),
    "scoring.trying": ("try_detector",),
}


def __getattr__(name: str) -> Any:
    if name == "views":
        return import_module("perturb.report.views")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"perturb.{module}"), name)
    raise AttributeError(f"module 'perturb' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
