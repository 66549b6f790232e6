"""The detectors that run a model, on tiny random checkpoints that are built here."""

import json
from pathlib import Path

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

import perturb
from perturb.data.load import load
from perturb.errors import BadInput, Unavailable
from perturb.scoring.local import score_batch
from perturb_detectors import logprob
from perturb_detectors.models import Batcher
from perturb_detectors.nli import label_order, project_positions_once
from tests.helpers import loaded, row, text, verdict
from tests.pairs import audit

DEMO = list(load("demo")[0])
INPUTS = [
    text(item.answer, *item.passages, question=item.question if n % 3 else None) for n, item in enumerate(DEMO[:8])
]
SMALL = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    core = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    texts = [t for item in DEMO for t in (item.answer, *item.passages)] + [
        "yes no Yes No",
        " ".join(map(str, range(99))),
    ]
    core.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]"]))
    core.post_processor = processors.TemplateProcessing(
        "[CLS] $A", "[CLS] $A [SEP] $B [SEP]", [("[CLS]", 2), ("[SEP]", 3)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="[PAD]", unk_token="[UNK]")
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    encoder = {
        **SMALL,
        **ids,
        "cls_token_id": 2,
        "sep_token_id": 3,
        "initializer_range": 0.3,
        "max_position_embeddings": 512,
    }
    labels = {0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"}
    torch.manual_seed(0)
    networks = {
        "lettuce": transformers.ModernBertForTokenClassification(transformers.ModernBertConfig(**encoder)),
        "nli": transformers.ModernBertForSequenceClassification(
            transformers.ModernBertConfig(**encoder, id2label=labels)
        ),
        "causal": transformers.LlamaForCausalLM(
            transformers.LlamaConfig(**SMALL, **ids, initializer_range=0.3, max_position_embeddings=256)
        ),
    }
    folder = tmp_path_factory.mktemp("models")
    for name, network in networks.items():
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


@pytest.mark.parametrize(
    ("settings", "max_length"),
    [("", 512), ("context=joined", 512), ("", 160), ("backend=onnx", 512), ("lang=de", 512)],
)
def test_lettuce_matches_the_library(checkpoints, settings, max_length):
    from lettucedetect import HallucinationDetector

    library = HallucinationDetector(
        method="transformer",
        model_path=str(checkpoints / "lettuce"),
        max_length=max_length,
        lang="de" if "lang" in settings else "en",
    )
    spec = f"lettuce model={checkpoints}/lettuce max_length={max_length} {settings}"
    highest, means = (score_batch(loaded(f"{spec} aggregate={how}"), INPUTS) for how in ("max", "mean"))
    for one, ours, mean in zip(INPUTS, highest, means, strict=True):
        context = ["\n\n".join(one.passages)] if "joined" in settings else list(one.passages)
        tokens, spans = (library.predict(context, one.answer, one.question, form) for form in ("tokens", "spans"))
        assert ours.score == pytest.approx(max(t["prob"] for t in tokens), abs=1e-4)
        assert mean.score == pytest.approx(sum(t["prob"] for t in tokens) / len(tokens), abs=1e-4)
        assert [(s.start, s.end) for s in ours.spans] == [(s["start"], s["end"]) for s in spans]
        assert [s.score for s in ours.spans] == pytest.approx([s["confidence"] for s in spans], abs=1e-4)
    assert any(ours.spans for ours in highest)
    assert any(ours.tokens > max_length for ours in highest) == (max_length == 160)  # there, it was split into chunks


def test_lettuce_batches_as_it_does_on_a_gpu_without_changing_scores(checkpoints):
    detector = loaded(f"lettuce model={checkpoints}/lettuce")
    alone = [v.score for v in detector.score(INPUTS)]
    detector.batcher = Batcher(8)
    assert [v.score for v in detector.score(INPUTS)] == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("spec", ["lettuce model={}/lettuce", "judge model={}/causal", "logprob model={}/causal"])
def test_a_source_beyond_the_window_is_marked_in_the_table(checkpoints, spec):
    pair = {"answer": "The plan costs $15.", "edited_answer": "The plan costs $16."}
    rows = [{"context": "The plan costs $15. " + "Refunds are sent. " * times, **pair} for times in (1, 200)]
    run = audit(spec.format(checkpoints), data=rows)
    assert (run.summary["detectors"][0]["checks"], run.summary["detectors"][0]["truncated"]) == (4, 2)
    assert "it read only part of 2 texts" in " ".join(run.report().split())


def test_the_ragtruth_prompt_is_the_data_sets_own(checkpoints, shared, monkeypatch):
    import pandas
    from lettucedetect.datasets.hallucination_dataset import HallucinationDataset

    path, prompts = shared / "ragtruth" / "qa_test.parquet", []
    detector = loaded(f"lettuce model={checkpoints}/lettuce context=ragtruth")
    detector.max_length = detector.library.max_length = 4096  # the real model's window
    tokenize = HallucinationDataset.prepare_tokenized_input
    monkeypatch.setattr(
        HallucinationDataset, "prepare_tokenized_input", lambda *given: prompts.append(given[1]) or tokenize(*given)
    )
    for item in load(path)[0]:
        detector._chunks(text(item.answer, *item.passages, question=item.question))
    assert len(prompts) == 900
    assert prompts == list(pandas.read_parquet(path)["input_str"])


def test_onnx_says_when_it_cannot_keep_its_export(checkpoints, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("PERTURB_CACHE", "file/cache")
    with pytest.raises(Unavailable, match="Set PERTURB_CACHE"):
        loaded(f"lettuce model={checkpoints}/lettuce backend=onnx")


def test_deberta_scores_alike_with_its_positions_projected_once():
    relative = {
        "relative_attention": True,
        "share_att_key": True,
        "pos_att_type": ["p2c", "c2p"],
        "position_buckets": 8,
    }
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        **SMALL, **relative, vocab_size=50, pooler_hidden_size=32, initializer_range=0.3
    )
    network = transformers.DebertaV2ForSequenceClassification(config).eval()
    # One text of 16 tokens has the very shape of the positions, and must not be taken for them.
    batches = [torch.randint(1, 50, shape) for shape in [(1, 9), (3, 30), (1, 16), (1, 16), (2, 16), (1, 9)]]
    projection = network.deberta.encoder.layer[0].attention.self.key_proj
    with torch.inference_mode():
        plain = [network(batch).logits for batch in batches]
        project, projected = projection.forward, []
        projection.forward = lambda x: projected.append(x.shape[1]) or project(x)
        project_positions_once(network)
        assert all(network(batch).logits.equal(logits) for batch, logits in zip(batches, plain, strict=True))
    assert projected[:4] == [9, 16, 30, 16]
    assert len(projected) < 2 * len(batches)
    assert not plain[2].equal(plain[3])


def test_a_string_is_never_taken_for_a_list_of_passages():
    with pytest.raises(ValueError, match="passages"):
        perturb.Input(id="x", passages="one passage", answer="a")


def test_a_model_without_the_right_head_is_refused(checkpoints):
    with pytest.raises(Unavailable, match="not a token classifier"):
        loaded(f"lettuce model={checkpoints}/nli")
    with pytest.raises(Unavailable, match="no entailment"):
        loaded(f"nli model={checkpoints}/lettuce")


def test_nli_reads_label_order_and_scores_only_what_changed(checkpoints):
    assert label_order({0: "entailment", 1: "neutral", 2: "contradiction"}) == (0, 2)
    assert label_order({0: "not_entailment", 1: "entailment"}) == (1, None)
    spec, passages = f"nli model={checkpoints}/nli", DEMO[0].passages
    before, after = (
        text(f"Here is the rule:\nGift cards cannot be refunded. It takes {n} days.", *passages) for n in (5, 6)
    )
    detector = loaded(spec)
    detector.score([before])
    assert len(detector.known) == 4  # two claims, each against two windows
    (reused,) = detector.score([after])
    assert len(detector.known) == 6
    assert reused.score == pytest.approx(verdict(spec, after).score, abs=1e-4)


def test_nli_finds_evidence_at_the_end_of_a_long_source(checkpoints):
    ((_, pairs),) = loaded(f"nli model={checkpoints}/nli").claims(
        text("Bonuses are paid in March.", "Refunds are sent. " * 900 + "Bonuses are paid in March.")
    )
    assert pairs[0][0].endswith("Bonuses are paid in March.")


def test_logprob_with_reused_prefixes_equals_a_plain_pass(checkpoints):
    detector = loaded(f"logprob model={checkpoints}/causal")
    network = transformers.AutoModelForCausalLM.from_pretrained(checkpoints / "causal")
    for price, days in [(6, 30), (6, 45), (12, 45), (6, 30)]:
        one = text(f"Shipping costs ${price} within {days} days.", *DEMO[0].passages)
        context = detector.tokenizer(logprob.prompt(one))["input_ids"]
        ids = context + detector.tokenizer(one.answer, add_special_tokens=False)["input_ids"]
        rows = network(torch.tensor([ids])).logits[0].log_softmax(-1)
        lowest = min(rows[len(context) + at - 1, ids[len(context) + at]].item() for at in (3, 5))
        assert detector.score([one])[0].raw["logprob"] == pytest.approx(lowest, abs=2e-3)


def test_a_chat_judge_scores_alike_with_and_without_a_shared_prefix(checkpoints):
    spec = f"judge model={checkpoints}/causal"
    together = [v.score for v in score_batch(loaded(spec), INPUTS[:4])]
    assert together == pytest.approx([verdict(spec, one).score for one in INPUTS[:4]], abs=1e-4)
    assert len(set(together)) == 4


def test_the_batch_is_halved_when_memory_runs_out():
    def run(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return [word.upper() for word in batch]

    batcher = Batcher(8)
    assert batcher.map(run, list("abcdefgh"), len) == list("ABCDEFGH")
    assert batcher.size == 2


def from_the_hub(spec):
    try:
        return loaded(spec)
    except Unavailable as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("spec", ["judge", "nli", "logprob"])
def test_the_default_models_score_a_plain_error_higher(spec):
    source = "The library opens at 9 am. A yearly card costs $35."
    right, wrong = from_the_hub(spec).score([text(f"A yearly card costs ${n}.", source) for n in (35, 80)])
    assert right.score < 0.5 < wrong.score


def test_what_yes_means_in_a_users_prompt_is_settled_or_stated(checkpoints):
    Path("prompt.txt").write_text(
        "Premise: {{context}}\n\nHypothesis: {{answer}}\n\nDo they contradict? Reply yes or no."
    )
    spec, one = f"judge model={checkpoints}/causal prompt=prompt.txt", text("It costs 5.", "It costs 6.")
    plain, turned = (
        verdict(f"{spec} supported={a} unsupported={b}", one).score for a, b in [("yes", "no"), ("No", "Yes")]
    )
    assert plain == pytest.approx(1 - turned, abs=1e-4)
    with pytest.raises(BadInput, match="supported=Yes unsupported=No"):  # A random model has no direction.
        loaded(spec)


def test_the_default_judge_reads_the_source():
    answer, question = "A yearly card costs $35, and can be renewed online.", "What does a library card cost?"
    sources = ("A yearly library card costs $35. Cards can be renewed online.", "Otters eat crabs and sleep afloat.")
    right, unrelated = from_the_hub("judge").score([text(answer, source, question=question) for source in sources])
    assert right.score < 0.5 < unrelated.score


def test_the_real_lettuce_checkpoint_gives_its_authors_figures(shared):
    detector = from_the_hub("lettuce context=ragtruth")
    items = list(load(shared / "ragtruth" / "qa_test.parquet")[0])
    verdicts = detector.score([text(item.answer, *item.passages, question=item.question) for item in items])
    flagged = [item.hallucinated for item, verdict in zip(items, verdicts, strict=True) if verdict.score > 0.5]
    assert (flagged.count(True), flagged.count(False)) == (114, 74)


def test_the_real_lettuce_checkpoint_gives_the_published_figures(shared):
    from_the_hub("lettuce")
    path = shared / "ragtruth" / "baseline_edits.jsonl"
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    run = perturb.run(data=rows, kinds="given", detectors="lettuce context=joined", out="run")
    counts = {
        k: (row(run, f"given:{k}")["edits_flagged"], row(run, f"given:{k}")["originals_flagged"])
        for k in ("numbers", "negation")
    }
    assert counts == {"numbers": (48, 16), "negation": (17, 13)}
