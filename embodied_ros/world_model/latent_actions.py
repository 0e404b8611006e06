"""The latent action model: a few codes that say, from pixels alone, what happened between two frames."""

from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F
from vector_quantize_pytorch import VectorQuantize

from embodied_ros.pictures import Rgb
from embodied_ros.world_model.settings import WorldSettings
from embodied_ros.world_model.transformer import StTransformer, to_patches

LATENT_SIZE = 3
CELL_PX = 8
"""Motion is described for squares of this size. A patch is two of them wide, and is seen at half resolution."""
_COMMITMENT = 0.1
_UNSEEN_WEIGHT = 3.0
"""Of a camera that the encoder does not see. It tells apart moves that look alike from the first."""
_LEAST_MOTION_PX = 0.5


class LatentActions(nn.Module):
    """The encoder sees the first camera. The decoder says how every camera's pixels move on to the next frame.

    That motion is linear in the latent, so opposite moves get opposite latents wherever they happen.
    """

    def __init__(self, settings: WorldSettings) -> None:
        super().__init__()
        (self._width_px, height_px), width = settings.image_size_px, settings.action_encoder.width
        grid, values = (self._width_px // (2 * CELL_PX), height_px // (2 * CELL_PX)), 3 * CELL_PX**2
        self.embed = nn.Linear(2 * values, width)
        self.encoder = StTransformer(settings.action_encoder, grid, 1, settings.context)
        self.latent = nn.Sequential(
            nn.LayerNorm(width),
            nn.Flatten(2),
            nn.Linear(grid[0] * grid[1] * width, width),
            nn.GELU(),
            nn.Linear(width, LATENT_SIZE),
        )
        self.whitening: Tensor
        self.register_buffer("whitening", torch.eye(LATENT_SIZE))
        self.quantiser = VectorQuantize(
            LATENT_SIZE,
            settings.codes,
            decay=0.95,
            kmeans_init=True,
            dead_code_threshold_ratio=0.1,
            rotation_trick=False,
        )
        self.past = nn.Linear(values, width := settings.action_decoder.width)
        self.decoder = StTransformer(settings.action_decoder, grid, len(settings.cameras), settings.context)
        self.motion = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 8 * LATENT_SIZE))

    def infer(self, images: Tensor) -> Tensor:
        """(B, T - 1) codes. Code t leads from frame t to frame t + 1."""
        return self._quantised(self._latents(images), learning=False)[2]

    def losses(self, images: Tensor, flow: Tensor) -> dict[str, Tensor]:
        """The error in `flow`, as a share of that of saying that nothing moves."""
        latents, quantised, _, commitment = self._quantised(self._latents(images), torch.is_grad_enabled())
        ways = self.motion(self.decoder(self.past(_halved(images[:, :-1])))).float().unflatten(-1, (8, LATENT_SIZE))

        def squares(field: Tensor) -> Tensor:
            """For each step and camera."""
            return field.square().unflatten(3, (-1, self._width_px // CELL_PX)).mean((2, 4, 5))

        sizes = squares(flow).sqrt() + _LEAST_MOTION_PX
        wanted = flow / sizes.repeat_interleave(self._width_px // CELL_PX, 2)[:, :, None, :, None]
        weights = F.pad(flow.new_full((sizes.shape[2] - 1,), _UNSEEN_WEIGHT), (1, 0), value=1.0)

        def error(latent: Tensor) -> Tensor:
            cells = 0.3 * (ways * latent[:, :, None, None, None]).sum(-1).unflatten(-1, (2, 2, 2))
            field = cells.transpose(3, 4).flatten(4, 5).flatten(2, 3)
            shares = squares(field - wanted).mean((0, 1)) / (squares(wanted).mean((0, 1)) + 1e-2)
            return (shares * weights).sum() / weights.sum()

        return {"motion": error(quantised), "unquantised": error(latents), "commitment": _COMMITMENT * commitment.sum()}

    def _latents(self, images: Tensor) -> Tensor:
        patches = _halved(images[:, :, :, : self._width_px])
        pairs = torch.cat([patches[:, :-1] + patches[:, 1:], 4 * patches.diff(dim=1)], -1)
        return self.latent(self.encoder(self.embed(pairs))).float()

    def _quantised(self, latents: Tensor, learning: bool) -> tuple[Tensor, ...]:
        """Whitened first, so that the latents cannot shrink onto one code."""
        with torch.autocast(latents.device.type, enabled=False):
            whitening, rows = self.whitening, latents.flatten(0, 1)
            if learning:
                moments = rows.T @ rows / len(rows)
                moments = moments + (1e-6 + 1e-4 * moments.trace().detach()) * torch.eye(LATENT_SIZE).to(rows)
                whitening = torch.linalg.inv(torch.linalg.cholesky(moments)).T
                self.whitening.lerp_(whitening.detach(), 0.05)
            return (latents := latents @ whitening), *self.quantiser(latents, freeze_codebook=not learning)


def optical_flow(before: Rgb, after: Rgb, cameras: int) -> NDArray[np.float32]:
    """In pixels, for each cell of a frame with its cameras side by side."""
    method = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    method.setFinestScale(0)
    method.setVariationalRefinementIterations(2)
    views = (np.hsplit(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cameras) for frame in (before, after))
    none: Any = None
    flow = np.hstack([method.calc(a.copy(), b.copy(), none) for a, b in zip(*views, strict=True)])
    return np.asarray(cv2.resize(flow, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA), np.float32)


def _halved(images: Tensor) -> Tensor:
    sums = images[:, :, ::2].short() + images[:, :, 1::2]
    return to_patches((sums[:, :, :, ::2] + sums[:, :, :, 1::2]) / 4, CELL_PX)
