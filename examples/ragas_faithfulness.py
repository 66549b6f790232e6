"""Ragas's faithfulness as a detector, in an environment of its own.

Set JUDGE_URL, JUDGE_MODEL and, if the server needs a key, JUDGE_API_KEY.

python -m venv ragas-env
ragas-env/bin/pip install ragas "langchain-community<0.4.2"    # Ragas 0.4.3 imports a module that 0.4.2 removed
perturb run --data demo \\
    --detector "examples/ragas_faithfulness.py:faithfulness python=ragas-env/bin/python high=supported threshold=1"
"""

import os

os.environ.setdefault("RAGAS_DO_NOT_TRACK", "true")

from openai import AsyncOpenAI
from ragas.llms import llm_factory
from ragas.metrics.collections import Faithfulness

client = AsyncOpenAI(base_url=os.environ["JUDGE_URL"], api_key=os.environ.get("JUDGE_API_KEY", "unused"))
# Ragas's own cap of 1,024 tokens cuts off the verdicts on a long answer.
metric = Faithfulness(llm=llm_factory(os.environ["JUDGE_MODEL"], client=client, max_tokens=8192))


async def faithfulness(question: str | None, passages: list[str], answer: str) -> float:
    """The share of the answer's statements that the passages support. With no statement it is NaN, an error."""
    result = await metric.ascore(user_input=question or "Summarize.", response=answer, retrieved_contexts=passages)
    return float(result.value)
