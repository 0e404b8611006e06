"""RT-1: a CNN with FiLM on a sentence embedding, token reduction, and a small transformer that predicts bins."""

import torch
from torch import Tensor, nn

from embodied_ros.policy.bins import BinHead, bin_loss, quantile
from embodied_ros.policy.sentences import sentences
from embodied_ros.policy.settings import Rt1Settings
from embodied_ros.policy.vision import WIDTH, Cnn, Resampler


class Rt1(nn.Module):
    def __init__(self, settings: Rt1Settings) -> None:
        super().__init__()
        self.embed = sentences(settings.text_model)
        self.cnn = Cnn(settings.cameras)
        self.resampler = Resampler(settings.cameras, settings.image_size_px, self.embed.size, settings.horizon)
        self.head = BinHead(WIDTH)

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        tokens, goal = self.resampler(self.cnn(batch["images"]), batch["state"], batch["texts"], batch["pairs"])
        return resampler_losses(self.resampler, self.head, tokens, goal, batch)

    def predict(self, images: Tensor, state: Tensor, text: str, share: Tensor | float = 0.5) -> Tensor:
        """(steps, 8) bins for one frame, or a stack of them for a stack of quantiles."""
        texts, pairs = self.embed([text])[None].to(state), torch.ones(1, 1, dtype=torch.bool, device=state.device)
        return quantile(self.head(self.resampler(self.cnn(images[None]), state[None], texts, pairs)[0][0]), share)


def resampler_losses(
    resampler: Resampler, head: BinHead, tokens: Tensor, goal: Tensor, batch: dict[str, Tensor]
) -> dict[str, Tensor]:
    pairs, count = batch["pairs"], len(batch["pairs"])
    return {
        "action": bin_loss(head(tokens), batch["bins"][pairs]).sum() / count,
        "target": resampler.target_loss(tokens, batch["targets"][pairs], batch["located"][pairs]) / count,
        "pixel": resampler.pixel_loss(goal, batch["pixels"], batch["located"]),
    }
