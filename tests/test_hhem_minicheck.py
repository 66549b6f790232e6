"""`hhem` and `minicheck` against their makers' contracts, on tiny stand-ins, and on the real models if they load."""

import json

import pytest
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from perturb.errors import Unavailable
from perturb_detectors.minicheck import chunks
from tests.helpers import audit, loaded, text, verdict
from tests.test_models import from_the_hub

WORDS = "predict : . ? Determine if the hypothesis is true given premise Premise Hypothesis The lamp costs weighs kg"
SOURCE, CLAIM = "The lamp costs 40. The lamp weighs 3 kg.", "The lamp costs 70."


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    folder, special = tmp_path_factory.mktemp("stand-ins"), ["<pad>", "</s>", "<unk>"]
    vocabulary = {word: number for number, word in enumerate([*special, *WORDS.split(), *map(str, range(300))])}
    core = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )
    torch.manual_seed(0)
    t5 = transformers.T5Config(vocab_size=len(vocabulary), d_model=16, d_kv=8, d_ff=16, num_layers=2, num_heads=2)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "pooler_hidden_size": 16, "initializer_range": 0.5}
    deberta = transformers.DebertaV2Config(
        vocab_size=len(vocabulary), num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    networks = {
        "t5": transformers.T5ForConditionalGeneration(t5),
        "deberta": transformers.DebertaV2ForSequenceClassification(deberta),
    }
    for name, network in networks.items():
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    networks["hhem"] = transformers.T5ForTokenClassification(transformers.T5Config.from_pretrained(folder / "t5"))
    weights = {
        f"t5.{name}": value for name, value in networks["hhem"].state_dict().items() if "embed_tokens" not in name
    }
    (folder / "hhem").mkdir()
    save_file(weights, folder / "hhem" / "model.safetensors")
    config = {
        "model_type": "HHEMv2Config",
        "foundation": str(folder / "t5"),
        "auto_map": {"AutoConfig": "remote.Config"},
    }
    (folder / "hhem" / "config.json").write_text(json.dumps(config))
    (folder / "hhem" / "remote.py").write_text("raise SystemExit('the code of a repository was run')")
    return folder, tokenizer, {name: network.eval() for name, network in networks.items()}


def test_hhem_is_class_1_of_the_first_token(stand_ins):
    folder, tokenizer, networks = stand_ins
    prompt = f"<pad> Determine if the hypothesis is true given the premise?\n\nPremise: {SOURCE}\n\nHypothesis: {CLAIM}"
    expected = networks["hhem"](tokenizer(prompt, return_tensors="pt").input_ids).logits[0, 0].softmax(-1)[1].item()
    spec = f"hhem model={folder}/hhem"
    assert verdict(spec, text(CLAIM, SOURCE)).score == pytest.approx(expected, abs=1e-5)
    assert abs(verdict(spec, text(SOURCE, CLAIM)).score - expected) > 1e-4
    assert "raise max_length=" in verdict(f"{spec} max_length=16", text(CLAIM, SOURCE)).error


def test_another_sort_of_model_is_refused(stand_ins):
    with pytest.raises(Unavailable, match="weights of an HHEM"):
        loaded(f"hhem model={stand_ins[0]}/t5")


def support(stand_ins, name, chunk, claim):
    _, tokenizer, networks = stand_ins
    ids = tokenizer(f"{'predict: ' if name == 't5' else ''}{chunk}</s>{claim}", return_tensors="pt").input_ids
    if name == "t5":
        return networks[name](ids, decoder_input_ids=torch.tensor([[0]])).logits[0, 0, [3, 209]].softmax(-1)[1].item()
    return networks[name](ids).logits[0].softmax(-1)[1].item()


@pytest.mark.parametrize(("name", "sentences_per_chunk"), [("t5", 125), ("deberta", 80)])
def test_minicheck_takes_the_best_chunk_and_then_the_worst_claim(stand_ins, name, sentences_per_chunk):
    sentences = [f"The lamp costs {number}." for number in range(200)]  # four words, or five tokens
    parts = [" ".join(sentences[at : at + sentences_per_chunk]) for at in range(0, 200, sentences_per_chunk)]
    claims = [CLAIM, "The lamp weighs 9 kg."]
    best = [max(support(stand_ins, name, part, claim) for part in parts) for claim in claims]
    rows = [{"context": " ".join(sentences), "answer": CLAIM, "edited_answer": f"1. {claims[0]}\n2. {claims[1]}"}]
    run = audit(rows, f"minicheck model={stand_ins[0]}/{name}")
    scored = run.verdict("minicheck", run.cases[0].id, "edited")
    assert [claim["score"] for claim in scored.raw["claims"]] == pytest.approx(best, abs=1e-5)
    assert scored.score == pytest.approx(min(best), abs=1e-5)
    assert run.manifest["detectors"][0]["high"] == "supported"


def test_chunks_hold_whole_sentences_and_lose_nothing():
    source = "It costs $1.50, e.g. in May. Really?\nA row\n\nOne very long sentence of many words"
    assert list(chunks(source, 6, lambda sentence: len(sentence.split()))) == [
        "It costs $1.50, e.g. in May.",
        "Really?\nA row",
        "One very long sentence of many words",
    ]


def test_a_sentence_beyond_the_window_is_split_and_the_claim_is_kept(stand_ins, monkeypatch):
    detector, seen = loaded(f"minicheck model={stand_ins[0]}/t5"), []
    monkeypatch.setattr(detector, "_support", lambda ids: seen.append(detector.tokenizer.decode(ids)) or 0.5)
    detector.score([text("weighs kg", "lamp " * 3000 + "299")])
    assert [part.endswith("</s> weighs kg </s>") and len(part.split()) <= 2048 for part in seen] == [True, True]
    assert "299" in seen[-1]


def test_the_real_hhem_gives_the_figures_of_its_model_card():
    card = {
        ("The capital of France is Berlin.", "The capital of France is Paris."): 0.0111,
        ("I am in California", "I am in United States."): 0.6474,
        ("I am in United States", "I am in California."): 0.1290,
        ("Mark Wahlberg was a fan of Manny.", "Manny was a fan of Mark Wahlberg."): 0.0543,
    }
    verdicts = from_the_hub("hhem").score([text(answer, source) for source, answer in card])
    assert [one.score for one in verdicts] == pytest.approx(list(card.values()), abs=1e-3)


def test_the_real_minicheck_gives_the_figures_of_its_readme():
    source = "A group of students gather in the school library to study for their upcoming final exams."
    claims = ("The students are preparing for an examination.", "The students are on vacation.")
    verdicts = from_the_hub("minicheck").score([text(claim, source) for claim in claims])
    assert [one.score for one in verdicts] == pytest.approx([0.9806, 0.0071], abs=1e-3)
