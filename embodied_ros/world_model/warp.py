"""Moving a frame's tokens along a motion field. A small network learns that sooner than redrawing what has moved."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from embodied_ros.world_model.settings import WorldSettings

VALUES = 8
"""Of a field, for each token: across and down, for each quarter of its patch."""


class Warp(nn.Module):
    """Works on a rough picture of the tokens, by linear maps that are fitted to the tokenizer."""

    def __init__(self, settings: WorldSettings) -> None:
        super().__init__()
        self._side_px, self._size_px, values = settings.patch_px, settings.image_size_px, 3 * settings.patch_px**2
        self.to_pixels: Tensor
        self.to_digits: Tensor
        self.register_buffer("to_pixels", torch.zeros(settings.digits, values))
        self.register_buffer("to_digits", torch.zeros(values, settings.digits))

    def fit(self, digits: Tensor, pixels: Tensor) -> None:
        """To rows of changes in a token, and in its patch."""
        for matrix, given, wanted in ((self.to_pixels, digits, pixels), (self.to_digits, pixels, digits)):
            matrix.copy_(torch.linalg.solve(given.T @ given + torch.eye(given.shape[1]), given.T @ wanted))

    def field(self, values: Tensor) -> Tensor:
        """(B, T, rows, columns, VALUES) to (images, 2, height, width): in pixels, where each part comes from."""
        return self._images(values, 2)

    def forward(self, tokens: Tensor, field: Tensor) -> Tensor:
        (width, height), side = self._size_px, self._side_px
        before = self._images(tokens @ self.to_pixels, side)
        shifts = F.interpolate(field, (height, width), mode="bilinear").permute(0, 2, 3, 1)
        still = F.affine_grid(torch.eye(2, 3, device=field.device)[None], [1, 1, height, width], align_corners=False)
        grid = torch.addcmul(still, shifts, shifts.new_tensor([2 / width, 2 / height]))
        change = F.grid_sample(before, grid, padding_mode="border", align_corners=False) - before
        patches = change.unflatten(0, (*tokens.shape[:2], -1)).unflatten(4, (-1, side)).unflatten(6, (-1, side))
        return tokens + patches.permute(0, 1, 4, 2, 6, 5, 7, 3).reshape(*tokens.shape[:4], -1) @ self.to_digits

    def _images(self, patches: Tensor, side: int) -> Tensor:
        """One for each clip, frame and camera, so that nothing crosses from one camera to the next."""
        tiles = patches.unflatten(4, (side, side, -1)).unflatten(3, (-1, self._size_px[0] // self._side_px))
        return tiles.permute(0, 1, 3, 7, 2, 5, 4, 6).flatten(6, 7).flatten(4, 5).flatten(0, 2)
