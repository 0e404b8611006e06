"""RT-2: a pretrained vision-language model whose rarest tokens stand for action bins."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.policy.bins import WAVES, BinHead, bin_loss, smooth_basis
from embodied_ros.policy.contract import ACTION_NAMES
from embodied_ros.policy.patches import PatchResampler
from embodied_ros.policy.rt1 import resampler_losses
from embodied_ros.policy.rt2_prompts import IGNORED, Prompts
from embodied_ros.policy.settings import Rt2Settings, Sight
from embodied_ros.policy.vision import (
    STATE_FEATURES,
    WIDTH,
    state_features,
)
from embodied_ros.training import lora
from embodied_ros.vlm import embedded, image_tokens, load_vlm, patches, read

_LAYERS = "model.text_model.layers"
_ATTENTION = {"text_config": "eager"}
"""For sequences this short it is faster than the fused kernel, above all backwards."""
_VISUAL_SCALE = 4.0
"""About the size of what a pretrained connector gives."""


class ResamplerConnector(PatchResampler):
    """Gives the language model one token for each step, in place of dozens for each image."""

    def __init__(self, sight: Sight, config: Any, outputs: int) -> None:
        super().__init__(sight, config, outputs)
        self.draft = BinHead(WIDTH)
        """Only for training: it gives the connector a loss for more tasks than the language model has time for."""
        self.out = nn.Linear(WIDTH, config.text_config.hidden_size)


class Rt2(nn.Module):
    """`dtype` is that of the pretrained weights that stay frozen."""

    def __init__(self, settings: Rt2Settings, dtype: torch.dtype) -> None:
        super().__init__()
        self.settings, stored = settings, dtype if settings.lora_rank else torch.float32
        depths = settings.vision_layers, settings.language_layers
        self.vlm = load_vlm(settings.vlm, *depths, dtype=stored, attn_implementation=_ATTENTION)
        width, resampled = self.vlm.config.text_config.hidden_size, settings.connector == "resampler"
        self.connector = ResamplerConnector(settings, self.vlm.config, settings.horizon) if resampled else None
        if not resampled:
            self.state = nn.Linear(STATE_FEATURES, width)
        self.prompts = Prompts(settings, self.vlm)

        self.bin_waves = nn.Parameter(smooth_basis()[None])
        self.bin_axes = nn.Parameter(torch.randn(WAVES, width) * 0.01)
        self.blanks = nn.Parameter(torch.randn(1, settings.horizon * len(ACTION_NAMES) - 1, width) * 0.1)
        """Stand in for the earlier action tokens when all are predicted in one pass."""
        adapters = (
            lora.new_weights(self.vlm.get_submodule(_LAYERS), _LAYERS, settings.lora_rank) if settings.lora_rank else {}
        )
        self.adapters = nn.ParameterDict({name.replace(".", "/"): each for name, each in adapters.items()})
        self._hooks = lora.attach(self.vlm, self._adapters())
        if not settings.lora_rank:
            self.vlm.model.requires_grad_().get_input_embeddings().requires_grad_(False)
            self.vlm.model.connector.requires_grad_(self.connector is None)

    @property
    def action_rows(self) -> Tensor:
        """The action tokens' rows of the embedding and of the LM head, in the order of the bins."""
        return self.bin_waves[0].T @ self.bin_axes

    @torch.no_grad()
    def merge(self) -> None:
        """Write what was learned into the VLM, which is then an ordinary transformers model."""
        lora.merge(self.vlm, self._adapters())
        for hook in self._hooks:
            hook.remove()
        for table in (self.vlm.get_input_embeddings().weight, self.vlm.get_output_embeddings().weight):
            table[self.prompts.action_ids] = self.action_rows.to(table)

    def look(self, batch: dict[str, Any]) -> tuple[Tensor, dict[str, Tensor]]:
        """The tokens that stand for each frame in its prompt and, given labels, the connector's own losses."""
        images, state = batch["images"], batch["state"]
        if self.connector is None:
            tokens = image_tokens(self.vlm, images.flatten(0, 1)).view(len(images), -1, self.state.out_features)
            return torch.cat([tokens, self.state(state_features(state))[:, None].to(tokens)], 1), {}
        tokens, goal = self.connector(patches(self.vlm, images), state, batch["texts"], batch["pairs"])
        losses = {}
        if "bins" in batch:
            losses = resampler_losses(self.connector.resampler, self.connector.draft, tokens, goal, batch)
            losses["draft"] = losses.pop("action")
        return _VISUAL_SCALE * self.connector.out(tokens[batch["prompted"]]), losses

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        """Sequences are padded at the end, where causal attention never looks back to."""
        nothing = 0 * self.bin_axes.sum()
        losses = {"action": nothing} | dict.fromkeys(batch["text_losses"], nothing)
        if robot := batch.get("robot"):
            visual, own = self.look(robot)
            x, rows, bins = embedded(self.vlm, robot["ids"], visual), robot["acting"], robot["answers"]
            at = robot["prompt_ends"][:, None] + torch.arange(bins.shape[1], device=x.device)
            earlier = torch.where(
                robot["parallel"][:, None, None],
                self.blanks[:, : bins.shape[1] - 1],
                F.embedding(bins[:, :-1], self.action_rows),
            )
            hidden = read(self.vlm, x.index_put((rows[:, None], at[:, 1:]), earlier.to(x)))
            losses["action"] = bin_loss(hidden[rows[:, None], at] @ self.action_rows.T, bins).sum() / batch["size"]
            if "plan" in losses:
                losses["plan"] = self._text_loss(hidden, robot["labels"]) / batch["size"]
            losses |= own
        if questions := batch.get("questions"):
            hidden = read(self.vlm, embedded(self.vlm, questions["ids"], image_tokens(self.vlm, questions["images"])))
            losses["answer"] = self._text_loss(hidden, questions["labels"]) / batch["size"]
        return losses

    def _text_loss(self, hidden: Tensor, labels: Tensor) -> Tensor:
        """Over the whole vocabulary: the mean for each sequence's tokens, summed."""
        scored = labels != IGNORED
        hidden, weights = hidden[scored], (scored / scored.sum(1, keepdim=True).clamp(min=1))[scored]
        ids = torch.tensor(self.prompts.action_ids, device=hidden.device)
        logits = (
            self.vlm.get_output_embeddings()(hidden).float().index_copy(1, ids, (hidden @ self.action_rows.T).float())
        )
        return (F.cross_entropy(logits, labels[scored], reduction="none") * weights).sum()

    def _adapters(self) -> lora.Weights:
        return {name.replace("/", "."): each for name, each in self.adapters.items()}
