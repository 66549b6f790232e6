"""A causal language model that remembers its last sequence, so that a shared prefix is computed once."""

import inspect
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any


class PrefixModel:
    def __init__(self, network: Any) -> None:
        self.network = network
        # transformers is renaming `past_key_values` to `cache`.
        self.cache_name = "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"
        self._forget()

    def _forget(self) -> None:
        self.ids: list[int] = []
        self.cache: Any = None

    def logits(self, ids: Sequence[int], positions: Sequence[int]) -> Any:
        """The logits of the token that follows each of `positions`, which ascend. Later tokens are never read."""
        import torch

        ids = list(ids[: positions[-1] + 1])
        shared = min(shared_length(self.ids, ids), positions[0])
        cache, held = self.cache, len(self.ids)
        self._forget()  # a pass that fails leaves the cache half written
        if shared and shared < held:
            try:
                cache.crop(shared - held)
            except (AttributeError, ValueError, RuntimeError, NotImplementedError):
                shared = 0  # sliding-window and recurrent caches cannot go back
        device = self.network.device
        with torch.inference_mode():
            output = self.network(
                input_ids=torch.tensor([ids[shared:]], device=device),
                **{self.cache_name: cache if shared else None},
                use_cache=True,
                logits_to_keep=torch.tensor([position - shared for position in positions], device=device),
            )
        self.ids, self.cache = ids, output.get("cache", output.get("past_key_values"))
        return output.logits[0].float()


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    return len(commonprefix([list(one), list(other)]))
