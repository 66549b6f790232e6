"""What the detectors that run a local model share: finding its revision, loading it, and batching."""

import os
import platform
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from perturb import hub
from perturb.errors import Unavailable
from perturb.records import High, Input, digest
from perturb.scoring.detector import Traits

T = TypeVar("T")
R = TypeVar("R")

# Float sums depend on what else is in a batch or a cache. Rounding keeps that noise from breaking ties.
DECIMALS = 5
PROCESSOR = Path("/proc/cpuinfo")
# oneDNN and torch's wrapper of it each keep a kernel for up to 1,024 shapes, and nearly every text has a new shape.
# Left so, they fragment the heap by gigabytes. Both read their limit on first use.
KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16", "LRU_CACHE_CAPACITY": "16"}
WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")


def model_revision(model: str) -> str:
    """A commit for a model of the Hub (the downloaded one, if any), a stamp of its files for a folder."""
    folder = Path(model).expanduser()
    if (folder / "config.json").is_file():
        files = sorted(path for path in folder.iterdir() if path.is_file())
        return digest([(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in files], length=16)
    if folder.exists() or model.startswith((".", "/", "~")):
        raise Unavailable(f"{model} is not a model folder: it has no config.json. Check model=.")
    try:
        return _hub_revision(model)
    except (Unavailable, ValueError) as error:
        raise Unavailable(f"{str(error).rstrip('.')}. Check the name, or pass model= a local folder.") from error


def _hub_revision(model: str) -> str:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(model, "config.json")
    main = Path(config).parent.name if isinstance(config, str) else None
    if main and _has_weights(model, main):
        return main
    try:
        return hub.follow_main(model, "config.json")
    except Unavailable:
        whole = [commit for commit in hub.downloaded_commits(model) if _has_weights(model, commit)]
        if commit := next(iter(whole), main):
            return commit
        raise


def _has_weights(model: str, commit: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return any(isinstance(try_to_load_from_cache(model, name, revision=commit), str) for name in WEIGHTS)


class LocalModel(Traits):
    high: High = "unsupported"

    def __init__(self, model: str, device: str, rules_version: int) -> None:
        self.model: str = model
        self.revision: str = model_revision(model)
        self.version = f"{rules_version}/transformers-{version('transformers').partition('.')[0]}"
        self.device = device

    def use_revision(self, revision: str) -> bool:
        """The Hub keeps a model's earlier commits; a folder has only what is in it now."""
        if Path(self.model).expanduser().is_dir() or not re.fullmatch("[0-9a-f]{40}", revision):
            return False
        self.revision = revision
        return True

    def pretrained(self, loader: Callable[..., Any], **options: Any) -> Any:
        """Call a `from_pretrained`, without the network where the files are here already."""
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if Path(self.model).expanduser().is_dir():
            return loader(str(Path(self.model).expanduser()), **options)
        if _has_weights(self.model, self.revision):
            with suppress(OSError):  # a download that was stopped part way
                return loader(self.model, revision=self.revision, local_files_only=True, **options)
        hub.check_access(self.model, WEIGHTS[0], self.revision)
        with hub.explained(self.model):
            return loader(self.model, revision=self.revision, **options)

    def place(self, network: Any) -> Any:
        """Move a network to the chosen device (CUDA or MPS where present), ready for inference."""
        import torch

        if self.device == "auto":
            self.device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        network = network.to(self.device).eval()
        if self.device == "cpu":
            network.float()
            for name, capacity in KERNEL_CACHES.items():
                os.environ.setdefault(name, capacity)
            if is_amd():
                _use_onednn(network)
        return network


def is_amd() -> bool:
    """Windows names the processor's maker, and Linux has it in a file."""
    return "AuthenticAMD" in (PROCESSOR.read_text(errors="replace") if PROCESSOR.is_file() else platform.processor())


def _use_onednn(network: Any) -> None:
    """The same fp32 products through oneDNN. On AMD, and not on Intel, it has twice the rate of torch's default."""
    import torch

    if not torch.backends.mkldnn.is_available():
        return
    kernels = torch.ops.mkldnn
    try:
        kernels._linear_pointwise(
            torch.ones(2, 2), kernels._reorder_linear_weight(torch.ones(2, 2)), None, "none", [], ""
        )
    except (AttributeError, RuntimeError, TypeError):
        return  # these kernels are private to torch, which may change them

    def linear(weight: Any, bias: Any, x: Any) -> Any:
        return kernels._linear_pointwise(x, weight, bias, "none", [], "")

    for layer in network.modules():
        if type(layer) is torch.nn.Linear:
            layer.forward = partial(linear, kernels._reorder_linear_weight(layer.weight.detach(), 256), layer.bias)


class Batcher:
    """Runs items of like length together, and halves the batch for good when memory runs out."""

    def __init__(self, size: int) -> None:
        self.size = size

    def map(self, run: Callable[[list[T]], Sequence[R]], items: Sequence[T], length: Callable[[T], int]) -> list[R]:
        waiting = sorted(range(len(items)), key=lambda n: -length(items[n]))
        results: dict[int, R] = {}
        while waiting:
            longest = length(items[waiting[0]])
            batch = [n for n in waiting[: self.size] if length(items[n]) >= 0.85 * longest]  # padding is waste
            try:
                results.update(zip(batch, run([items[n] for n in batch]), strict=True))
                waiting = waiting[len(batch) :]
            except (MemoryError, RuntimeError) as error:
                if len(batch) == 1 or not (isinstance(error, MemoryError) or "memory" in str(error).lower()):
                    raise
                self.size = len(batch) // 2
        return [results[n] for n in range(len(items))]


def token_windows(tokenizer: Any, text: str, size: int) -> Iterator[str]:
    """`text` in pieces of at most `size` tokens, which overlap by an eighth."""
    offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)["offset_mapping"]
    if len(offsets) <= size:
        yield text
        return
    for start in range(0, len(offsets) - size // 8, size - size // 8):
        yield text[offsets[start][0] : offsets[min(start + size, len(offsets)) - 1][1]]


def labelled_source(one: Input) -> str:
    return "\n".join(f"Passage {label}: {text}" for label, text in zip(one.passage_ids, one.passages, strict=True))
