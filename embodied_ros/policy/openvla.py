"""An OpenVLA checkpoint, put together from timm and transformers so that none of its own code runs."""

from typing import Any

import safetensors.torch
import timm
import torch
from accelerate import init_empty_weights
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from embodied_ros.config import read_json
from embodied_ros.errors import ConfigError
from embodied_ros.hardware import frozen_dtype
from embodied_ros.hub import fetch_model, loading
from embodied_ros.motion.kinematics import Array
from embodied_ros.policy.declaration import Declaration
from embodied_ros.policy.openvla_actions import OpenVlaActions

PROMPT = "In: What action should the robot take to {}?\nOut:"
SPACE_ID = 29871
"""Llama's token for a bare space, which came before the actions in training."""
_TOWERS = ("featurizer", "fused_featurizer")


class OpenVla(nn.Module):
    """The attributes have the names of the checkpoint's tensors."""

    def __init__(self, name: str, device: torch.device, statistics: str, declared: Declaration) -> None:
        super().__init__()
        folder, self._prompt_key = fetch_model(name), declared.prompt_key
        self._actions, config = OpenVlaActions(folder, statistics), read_json(folder / "config.json")
        with loading(name, "model of OpenVLA's layout"):
            sizes_px = {(side_px, side_px) for side_px in config["image_sizes"]}
            if sizes_px != {declared.image_size_px} or len(declared.cameras) != 1:
                raise ConfigError(f"it takes one image of {min(sizes_px)} px")
            with init_empty_weights():
                self._build(config)
            for file in sorted(folder.glob("model*.safetensors")):
                tensors = safetensors.torch.load_file(file, str(device)).items()
                renamed = {
                    key.replace(".scale_factor", ".gamma"): each.to(frozen_dtype(device)) for key, each in tensors
                }
                self.load_state_dict(renamed, strict=False, assign=True)
            if missing := [key for key, each in self.named_parameters() if each.is_meta]:
                raise ConfigError(f"it lacks {missing[0]}")
            pixels = read_json(folder / "preprocessor_config.json")
            self._means, self._spreads = (
                torch.tensor(pixels[key], device=device)[..., None, None] for key in ("means", "stds")
            )
            self._tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
        self._camera = next(iter(declared.cameras))
        self.to(device).eval()

    def _build(self, config: dict[str, Any]) -> None:
        parts = zip(
            _TOWERS, config["timm_model_ids"], config["image_sizes"], config["timm_override_act_layers"], strict=False
        )
        self.vision_backbone: Any = nn.ModuleDict()
        for key, kind, side_px, activation in parts:
            if not timm.is_model(kind):  # A name can also lead to the hub.
                raise ConfigError(f"timm has no model {kind!r}")
            tower = timm.create_model(kind, num_classes=0, img_size=side_px, act_layer=activation)
            tower.blocks, tower.norm, tower.attn_pool = (
                tower.blocks[:-1],
                nn.Identity(),
                None,
            )  # It reads the last block but one.
            self.vision_backbone[key] = tower
        text = AutoConfig.for_model(**config["text_config"])
        self.language_model = AutoModelForCausalLM.from_config(text)
        towers: Any = self.vision_backbone.values()
        seen = sum(tower.embed_dim for tower in towers)
        widths = [seen, *[4 * seen] * (len(self.vision_backbone) - 1), text.hidden_size, text.hidden_size]
        self.projector = nn.ModuleDict({f"fc{i}": nn.Linear(widths[i - 1], widths[i]) for i in range(1, len(widths))})

    @torch.inference_mode()
    def infer(self, request: dict[str, Any]) -> Array:
        return self._actions.decode(self.tokens(request))[None]

    def tokens(self, request: dict[str, Any]) -> list[int]:
        """Greedily. The image goes between the first token and the prompt."""
        ids = self._tokenizer.encode(PROMPT.format(request[self._prompt_key].lower()))
        embed, device = self.language_model.get_input_embeddings(), self._means.device
        words = embed(torch.tensor([ids + [SPACE_ID] * (ids[-1] != SPACE_ID)], device=device))
        pixels = torch.tensor(request[self._camera], device=device).permute(2, 0, 1) / 255
        x = torch.cat([words[:, :1], self._seen(((pixels - self._means) / self._spreads).to(words)), words[:, 1:]], 1)
        cache, chosen = None, []
        for _ in range(self._actions.count):
            out = self.language_model(inputs_embeds=x, past_key_values=cache, use_cache=True, logits_to_keep=1)
            cache, x = out.past_key_values, embed(best := out.logits.argmax(-1))
            chosen.append(int(best))
        return chosen

    def _seen(self, pixels: Tensor) -> Tensor:
        """From an image for each tower."""
        towers = zip(self.vision_backbone.values(), pixels, strict=True)
        x = torch.cat([tower.forward_features(each[None])[:, tower.num_prefix_tokens :] for tower, each in towers], 2)
        for depth, layer in enumerate(self.projector.values()):
            x = layer(F.gelu(x) if depth else x)
        return x
