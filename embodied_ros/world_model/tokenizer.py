"""The video tokenizer. A patch's token is a few digits, from finite scalar quantisation."""

import torch
from torch import Tensor, nn
from vector_quantize_pytorch import FSQ

from embodied_ros.world_model.settings import WorldSettings
from embodied_ros.world_model.transformer import Cache, Neighbourhood, StTransformer, from_patches, to_patches


class Tokenizer(nn.Module):
    """Tokens are (B, T, rows, columns, digits), with the levels spread evenly from -1 to 1."""

    def __init__(self, settings: WorldSettings) -> None:
        super().__init__()
        self._side_px, values, (width, height) = settings.patch_px, 3 * settings.patch_px**2, settings.image_size_px
        shape = (width // self._side_px, height // self._side_px), len(settings.cameras), settings.context
        self.embed, self.encoder = nn.Linear(values, settings.encoder.width), StTransformer(settings.encoder, *shape)
        self.digits = nn.Linear(settings.encoder.width, settings.digits)
        self.quantiser = FSQ(
            [settings.levels], num_codebooks=settings.digits, return_indices=False, preserve_symmetry=True
        )
        self.spread = Neighbourhood(settings.digits, settings.decoder.width)
        self.decoder, self.pixels = StTransformer(settings.decoder, *shape), nn.Linear(settings.decoder.width, values)

    def encode(self, images: Tensor) -> Tensor:
        x = self.digits(self.encoder(self.embed(to_patches(images, self._side_px)))).float()
        return self.quantiser(x.flatten(1, 3))[0].view_as(x)

    def patches(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        return self.pixels(self.decoder(self.spread(tokens), cache))

    def decode(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        return from_patches(self.patches(tokens, cache), self._side_px)

    def losses(self, images: Tensor) -> dict[str, Tensor]:
        """Each frame's root mean square error, in grey levels."""
        errors = self.patches(self.encode(images)).float() - to_patches(images, self._side_px)
        return {"pixels": 127.5 * torch.sqrt(errors.square().mean((2, 3, 4)) + 1e-6).mean()}
