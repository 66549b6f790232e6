"""DeepEval's faithfulness as a detector. Needs `pip install deepeval`, and JUDGE_URL and JUDGE_MODEL, as for Ragas.

perturb run --data demo --detector "examples/deepeval_faithfulness.py:faithfulness high=supported threshold=1"
"""

import os

os.environ.setdefault("DEEPEVAL_TELEMETRY_OPT_OUT", "1")

from deepeval.metrics import FaithfulnessMetric
from deepeval.models import LocalModel
from deepeval.test_case import LLMTestCase

model = LocalModel(
    model=os.environ["JUDGE_MODEL"],
    base_url=os.environ["JUDGE_URL"],
    api_key=os.environ.get("OPENAI_API_KEY", "unused"),
)


async def faithfulness(question: str | None, passages: list[str], answer: str) -> dict[str, object]:
    """The share of the answer's claims that the passages do not contradict."""
    metric = FaithfulnessMetric(model=model)  # it keeps its result, so each call has its own
    case = LLMTestCase(input=question or "", actual_output=answer, retrieval_context=passages)
    await metric.a_measure(case, _show_indicator=False)
    return {"score": metric.score, "reason": metric.reason}
