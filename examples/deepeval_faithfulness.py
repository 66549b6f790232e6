"""DeepEval's faithfulness as a detector, in an environment of its own.

Set JUDGE_URL, JUDGE_MODEL and, if the server needs a key, JUDGE_API_KEY.

python -m venv deepeval-env
deepeval-env/bin/pip install deepeval
perturb run --data demo --detector \\
    "examples/deepeval_faithfulness.py:faithfulness python=deepeval-env/bin/python high=supported threshold=1"
"""

import os

os.environ.setdefault("DEEPEVAL_TELEMETRY_OPT_OUT", "1")

from deepeval.metrics import FaithfulnessMetric
from deepeval.models import LocalModel
from deepeval.test_case import LLMTestCase

model = LocalModel(
    model=os.environ["JUDGE_MODEL"],
    base_url=os.environ["JUDGE_URL"],
    api_key=os.environ.get("JUDGE_API_KEY", "unused"),
)


async def faithfulness(question: str | None, passages: list[str], answer: str) -> dict[str, object]:
    """The share of the answer's claims that the passages support."""
    # By default only a contradicted claim fails, and one that the passages never mention passes.
    # A metric keeps its result, so each call has its own.
    metric = FaithfulnessMetric(model=model, penalize_ambiguous_claims=True)
    case = LLMTestCase(input=question or "", actual_output=answer, retrieval_context=passages)
    await metric.a_measure(case, _show_indicator=False)
    if not metric.verdicts or len(metric.verdicts) < len(metric.claims):  # DeepEval scores no verdicts as a pass.
        return {"error": f"DeepEval gave {len(metric.verdicts)} verdicts for {len(metric.claims)} claims"}
    return {"score": metric.score, "reason": metric.reason}
