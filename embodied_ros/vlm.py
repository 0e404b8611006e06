"""A vision-language model of the Idefics3 layout, which SmolVLM has, taken apart so that its pieces can be reused."""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForImageTextToText

from embodied_ros.errors import ConfigError
from embodied_ros.hub import load_config, load_pretrained, load_tokenizer

FAMILIES = ("idefics3", "smolvlm")
MAX_TEXT_TOKENS = 512


def load_vlm(name: str, vision_layers: int = 0, language_layers: int = 0, **options: Any) -> Any:
    """With only the first so many layers, or all for 0."""
    config = load_config(name)
    if config.model_type not in FAMILIES:
        raise ConfigError(f"model {name!r} is a {config.model_type}, and not one of {', '.join(FAMILIES)}")
    for part, depth in ((config.vision_config, vision_layers), (config.text_config, language_layers)):
        if depth > part.num_hidden_layers:
            raise ConfigError(f"model {name!r} has {part.num_hidden_layers} layers where {depth} are asked for")
        part.num_hidden_layers = depth or part.num_hidden_layers
    return load_pretrained(AutoModelForImageTextToText, "vision-language model", name, config=config, **options)


def tokens_per_image(vlm: Any, size_px: tuple[int, int]) -> int:
    cell_px = vlm.config.vision_config.patch_size * vlm.config.scale_factor
    if size_px[0] != size_px[1] or size_px[0] % cell_px:
        raise ConfigError(f"the pretrained connector needs square images whose side is a multiple of {cell_px}")
    return int(size_px[0] // cell_px) ** 2


def patches(vlm: Any, images: Tensor) -> Tensor:
    """Bytes of shape (..., height, width, 3) to the vision tower's (..., patches, size)."""
    pixels = images.flatten(0, -4).permute(0, 3, 1, 2).to(vlm.dtype).div_(127.5).sub_(1)
    found: Tensor = vlm.model.vision_model(pixel_values=pixels).last_hidden_state
    return found.unflatten(0, images.shape[:-3])


def image_tokens(vlm: Any, images: Tensor) -> Tensor:
    """(images, height, width, 3) to the language model's (images, tokens, width)."""
    tokens: Tensor = vlm.model.connector(patches(vlm, images))
    return tokens


def embedded(vlm: Any, ids: Tensor, visual: Tensor) -> Tensor:
    """The ids' embeddings, with `visual` in the places of the image tokens."""
    x: Tensor = vlm.get_input_embeddings()(ids)
    return x.masked_scatter((ids == vlm.config.image_token_id)[..., None], visual.to(x))


def read(vlm: Any, x: Tensor, **cache: Any) -> Tensor:
    """The language model's last hidden states."""
    hidden: Tensor = vlm.model.text_model(inputs_embeds=x, **{"use_cache": False} | cache).last_hidden_state
    return hidden


class Chat:
    """The pieces of the chat that the model was tuned on, as token ids."""

    def __init__(self, name: str, vlm: Any, image_tokens: int) -> None:
        self.tokenizer, self.image_id = load_tokenizer(name), vlm.config.image_token_id
        self.words = lru_cache(maxsize=20_000)(self._words)
        self.gist = lru_cache(maxsize=20_000)(self._gist)
        self.end_id, start, fence, whole = self.tokenizer.convert_tokens_to_ids(
            ["<end_of_utterance>", "<|im_start|>", "<fake_token_around_image>", "<global-img>"]
        )
        self.picture = [fence, whole, *[self.image_id] * image_tokens, fence]
        self.user, self.assistant = [start, *self.words("User:")], [self.end_id, *self.words("\nAssistant:")]
        self._table = vlm.get_input_embeddings().weight
        self._centre = self._table.float().mean(0).cpu()

    def _words(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False)[:MAX_TEXT_TOKENS])

    def _gist(self, text: str) -> Tensor:
        """A text as one vector: the mean of its tokens' embeddings."""
        mean = self._table[self.words(f" {text}")].float().mean(0).cpu() - self._centre
        return torch.nn.functional.normalize(mean, dim=0) * len(mean) ** 0.5
