"""Running a trained RT-2."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from transformers import DynamicCache

from embodied_ros.errors import ConfigError
from embodied_ros.pictures import Rgb, resized
from embodied_ros.planning.model import with_cache
from embodied_ros.policy.bins import quantile
from embodied_ros.policy.contract import ACTION_NAMES
from embodied_ros.policy.rt2 import Rt2
from embodied_ros.vlm import embedded, image_tokens, read

MAX_PLAN_TOKENS = 24


class Rt2Decoder(nn.Module):
    """A robot prompt is answered with action tokens alone; plans and questions have the whole vocabulary."""

    def __init__(self, network: Rt2, token_by_token: bool = False, plan: bool = False) -> None:
        super().__init__()
        network.merge()
        self.network = network.to(network.vlm.dtype)
        self.last_plan = ""
        self._token_by_token, self._plan, self._prompts = token_by_token, plan, network.prompts
        self._head = nn.Parameter(network.vlm.get_output_embeddings().weight[self._prompts.action_ids], False)

    def predict(self, images: Tensor, state: Tensor, text: str, share: Tensor | float = 0.5) -> Tensor:
        """(steps, 8) bins for one frame, or a stack of them for a stack of quantiles."""
        network, prompts = self.network, self._prompts
        if self._plan:
            x = self.prompt(images, state, text, prompts.for_plan(text))
            self.last_plan = self._write(x, MAX_PLAN_TOKENS, lambda written: "." in written).strip(" .")
        x = self.prompt(images, state, self.last_plan or text, prompts.for_action(text, self.last_plan))
        if self._token_by_token:
            if isinstance(share, Tensor):
                raise ConfigError("decoding token by token gives one chunk, and no candidates")
            bins = self._greedy(x, self._head, prompts.action_ids, 1 + network.blanks.shape[1], lambda _: False)
            return torch.tensor(bins).view(-1, len(ACTION_NAMES))
        hidden = read(network.vlm, torch.cat([x, network.blanks], 1))[0, x.shape[1] - 1 :]
        return quantile((hidden @ self._head.T).unflatten(0, (-1, len(ACTION_NAMES))), share)

    def prompt(self, images: Tensor, state: Tensor, task: str, ids: list[int]) -> Tensor:
        """The embeddings of a robot prompt, with the frame in it."""
        network, first = self.network, torch.zeros(1, dtype=torch.long, device=state.device)
        frame = {"images": images[None], "state": state[None], "pairs": first[None] == 0, "prompted": first}
        dtype = network.vlm.dtype
        with torch.autocast(state.device.type, dtype, enabled=dtype != torch.float32):
            visual, _ = network.look(frame | {"texts": self._prompts.gist(task)[None, None].to(state)})
        return embedded(network.vlm, torch.tensor([ids], device=state.device), visual)

    @torch.inference_mode()
    def answer(self, image: Rgb, question: str, max_tokens: int = 64) -> str:
        network, device = self.network, self._head.device
        if network.connector is not None:
            raise ConfigError("only a checkpoint with the pretrained connector answers questions")
        pixels = torch.from_numpy(resized(image, network.settings.image_size_px)).to(device)
        ids = torch.tensor([self._prompts.question(question)], device=device)
        return self._write(
            embedded(network.vlm, ids, image_tokens(network.vlm, pixels[None])), max_tokens, lambda _: False
        ).strip()

    def _write(self, x: Tensor, limit: int, complete: Callable[[str], bool]) -> str:
        head, tokenizer = self.network.vlm.get_output_embeddings().weight, self._prompts.tokenizer
        ids = self._greedy(
            x, head, None, limit, lambda ids: ids[-1] == self._prompts.end_id or complete(tokenizer.decode(ids))
        )
        return str(tokenizer.decode(ids, skip_special_tokens=True))

    def _greedy(
        self, x: Tensor, head: Tensor, ids: list[int] | None, limit: int, done: Callable[[list[int]], bool]
    ) -> list[int]:
        """Rows of `head`, one after another. `ids` are their tokens, if it is not the whole vocabulary."""
        vlm, chosen = self.network.vlm, []
        cache = with_cache(vlm.model.text_model, DynamicCache())
        for _ in range(limit):
            chosen.append(int((head @ read(vlm, x, **cache)[0, -1]).argmax()))
            if done(chosen):
                break
            x = vlm.get_input_embeddings().weight[ids[chosen[-1]] if ids else chosen[-1]][None, None]
        return chosen
