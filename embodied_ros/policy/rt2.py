"""RT-2: a pretrained vision-language model whose rarest tokens stand for action bins."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModelForImageTextToText

from embodied_ros.errors import ConfigError
from embodied_ros.hub import load_config, load_pretrained, load_tokenizer
from embodied_ros.policy.bins import WAVES, BinHead, bin_loss, smooth_basis
from embodied_ros.policy.contract import ACTION_NAMES
from embodied_ros.policy.rt1 import resampler_losses
from embodied_ros.policy.rt2_prompts import IGNORED, Prompts
from embodied_ros.policy.settings import Rt2Settings
from embodied_ros.policy.vision import (
    CELL_PX,
    CHANNELS,
    STATE_FEATURES,
    WIDTH,
    Context,
    Resampler,
    state_features,
    unfolded,
)
from embodied_ros.training import lora

FAMILIES = ("idefics3", "smolvlm")
_LAYERS = "model.text_model.layers"
_ATTENTION = {"text_config": "eager"}
"""For sequences this short it is faster than the fused kernel, above all backwards."""
_VISUAL_SCALE = 4.0
"""About the size of what a pretrained connector gives."""


class ResamplerConnector(nn.Module):
    """Gives the language model one token for each step, in place of dozens for each image."""

    def __init__(self, settings: Rt2Settings, patch_px: int, patch_size: int, width: int) -> None:
        super().__init__()
        if patch_px != 2 * CELL_PX:
            raise ConfigError(f"the resampler needs patches of {2 * CELL_PX} px, and {settings.vlm} has {patch_px}")
        count, (across, down) = len(settings.cameras), (side // patch_px for side in settings.image_size_px)
        self.mean: Tensor
        self.spread: Tensor
        self.register_buffer("mean", torch.zeros(count, down, across, patch_size))
        self.register_buffer("spread", torch.ones(patch_size))
        self.cells = nn.ModuleList(nn.Linear(patch_size, 4 * CHANNELS) for _ in range(count))
        self.contexts = nn.ModuleList(Context() for _ in range(count))
        self.resampler = Resampler(settings.cameras, settings.image_size_px, width, settings.horizon)
        self.draft = BinHead(WIDTH)
        """Only for training: it gives the connector a loss for more tasks than the language model has time for."""
        self.out = nn.Linear(WIDTH, width)

    def calibrate(self, patches: Tensor) -> None:
        """A vision tower's early layers give features of very different sizes, each with an offset for its place."""
        self.mean = patches.float().mean(0).view_as(self.mean)
        self.spread = (patches.float().view(-1, *self.mean.shape) - self.mean).flatten(0, -2).std(0) + 1e-3

    def forward(self, patches: Tensor, state: Tensor, texts: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        x = (patches.view(-1, *self.mean.shape) - self.mean.to(patches)) / self.spread.to(patches)
        maps = [context(unfolded(F.relu(self.cells[i](x[:, i])))) for i, context in enumerate(self.contexts)]
        return self.resampler(torch.stack(maps, 1), state, texts, pairs)  # type: ignore[no-any-return]


class Rt2(nn.Module):
    """`dtype` is that of the pretrained weights that stay frozen."""

    def __init__(self, settings: Rt2Settings, dtype: torch.dtype) -> None:
        super().__init__()
        self.settings, self.vlm = settings, _load_vlm(settings, dtype if settings.lora_rank else torch.float32)
        vision, width = self.vlm.config.vision_config, self.vlm.config.text_config.hidden_size
        self.connector: ResamplerConnector | None = None
        if settings.connector == "resampler":
            self.connector, image_tokens = ResamplerConnector(settings, vision.patch_size, vision.hidden_size, width), 0
        else:
            side, cell_px = settings.image_size_px[0], vision.patch_size * self.vlm.config.scale_factor
            if settings.image_size_px[1] != side or side % cell_px:
                raise ConfigError(f"the pretrained connector needs square images whose side is a multiple of {cell_px}")
            self.state, image_tokens = nn.Linear(STATE_FEATURES, width), (side // cell_px) ** 2
        self.prompts = Prompts(load_tokenizer(settings.vlm), self.vlm.config.image_token_id, image_tokens, settings)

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
        self._centre = self.vlm.get_input_embeddings().weight.float().mean(0)
        self._gist = lru_cache(maxsize=20_000)(self._compute_gist)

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

    def gists(self, texts: Sequence[str]) -> Tensor:
        """What the resampler is told of each task: the mean of its tokens' embeddings."""
        return torch.stack([self._gist(text) for text in texts])

    def patches(self, images: Tensor) -> Tensor:
        """Bytes of shape (..., height, width, 3) to the vision tower's (..., patches, size)."""
        pixels = images.flatten(0, -4).permute(0, 3, 1, 2).to(self.vlm.dtype).div_(127.5).sub_(1)
        return self.vlm.model.vision_model(pixel_values=pixels).last_hidden_state.unflatten(0, images.shape[:-3])  # type: ignore[no-any-return]

    def image_tokens(self, images: Tensor) -> Tensor:
        """By the pretrained connector: (B, C, height, width, 3) to (B, tokens, width)."""
        tokens = self.vlm.model.connector(self.patches(images).flatten(0, 1))
        return tokens.unflatten(0, images.shape[:2]).flatten(1, 2)  # type: ignore[no-any-return]

    def look(self, batch: dict[str, Any]) -> tuple[Tensor, dict[str, Tensor]]:
        """The tokens that stand for each frame in its prompt and, given labels, the connector's own losses."""
        images, state = batch["images"], batch["state"]
        if self.connector is None:
            tokens = self.image_tokens(images)
            return torch.cat([tokens, self.state(state_features(state))[:, None].to(tokens)], 1), {}
        tokens, goal = self.connector(self.patches(images), state, batch["texts"], batch["pairs"])
        losses = {}
        if "bins" in batch:
            losses = resampler_losses(self.connector.resampler, self.connector.draft, tokens, goal, batch)
            losses["draft"] = losses.pop("action")
        return _VISUAL_SCALE * self.connector.out(tokens[batch["prompted"]]), losses

    def embedded(self, ids: Tensor, visual: Tensor) -> Tensor:
        x = self.vlm.get_input_embeddings()(ids)
        return x.masked_scatter((ids == self.prompts.image_id)[..., None], visual.to(x))  # type: ignore[no-any-return]

    def read(self, x: Tensor, **options: Any) -> Tensor:
        options.setdefault("use_cache", False)
        return self.vlm.model.text_model(inputs_embeds=x, **options).last_hidden_state  # type: ignore[no-any-return]

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        """Sequences are padded at the end, where causal attention never looks back to."""
        nothing = 0 * self.bin_axes.sum()
        losses = {"action": nothing} | dict.fromkeys(batch["text_losses"], nothing)
        if robot := batch.get("robot"):
            visual, own = self.look(robot)
            x, rows, bins = self.embedded(robot["ids"], visual), robot["acting"], robot["answers"]
            at = robot["prompt_ends"][:, None] + torch.arange(bins.shape[1], device=x.device)
            earlier = torch.where(
                robot["parallel"][:, None, None],
                self.blanks[:, : bins.shape[1] - 1],
                F.embedding(bins[:, :-1], self.action_rows),
            )
            hidden = self.read(x.index_put((rows[:, None], at[:, 1:]), earlier.to(x)))
            losses["action"] = bin_loss(hidden[rows[:, None], at] @ self.action_rows.T, bins).sum() / batch["size"]
            if "plan" in losses:
                losses["plan"] = self._text_loss(hidden, robot["labels"]) / batch["size"]
            losses |= own
        if questions := batch.get("questions"):
            hidden = self.read(self.embedded(questions["ids"], self.image_tokens(questions["images"][:, None])))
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

    def _compute_gist(self, text: str) -> Tensor:
        table = self.vlm.get_input_embeddings().weight
        mean = table[self.prompts.words(f" {text}")].float().mean(0).cpu() - self._centre
        return F.normalize(mean, dim=0) * len(mean) ** 0.5


def _load_vlm(settings: Rt2Settings, dtype: torch.dtype) -> Any:
    config = load_config(settings.vlm)
    if config.model_type not in FAMILIES:
        raise ConfigError(f"model {settings.vlm!r} is a {config.model_type}; rt2 takes one of {', '.join(FAMILIES)}")
    for part, depth in ((config.vision_config, settings.vision_layers), (config.text_config, settings.language_layers)):
        if depth > part.num_hidden_layers:
            raise ConfigError(f"model {settings.vlm!r} has {part.num_hidden_layers} layers where {depth} are asked for")
        part.num_hidden_layers = depth or part.num_hidden_layers
    return load_pretrained(
        AutoModelForImageTextToText,
        "vision-language model",
        settings.vlm,
        config=config,
        dtype=dtype,
        attn_implementation=_ATTENTION,
    )
