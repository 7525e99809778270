"""The SimCLR branch: a projection head on m3, and the NT-Xent loss. Training only."""

import torch
from detectron2.utils import comm
from torch import Tensor, nn
from torch.distributed.nn.functional import all_gather
from torch.nn import functional as F

from textdet.training.devices import full_precision


def nt_xent(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """Eqs. 7 to 9, for (N, D) embeddings of the two views of N images."""
    embeddings = F.normalize(torch.cat([first, second]), dim=1)
    itself = torch.eye(len(embeddings), dtype=torch.bool, device=embeddings.device)
    logits = (embeddings @ embeddings.T / temperature).masked_fill(itself, -torch.inf)
    other_view = torch.arange(len(embeddings), device=embeddings.device).roll(len(first))
    return F.cross_entropy(logits, other_view)


class ContrastiveBranch(nn.Module):
    def __init__(
        self, channels: int, hidden_dim: int, embedding_dim: int, temperature: float, *, grid: int
    ) -> None:
        super().__init__()
        self.temperature = temperature
        self.projection = nn.Sequential(
            # The paper flattens all of m3, which takes 268 M weights. A grid keeps the layout.
            nn.AdaptiveAvgPool2d(grid),
            nn.Flatten(),
            nn.Linear(channels * grid * grid, hidden_dim, bias=False),
            nn.ReLU(inplace=True),
            nn.Linear(hidden_dim, embedding_dim, bias=False),
        )

    def forward(self, merged: Tensor) -> Tensor:
        """m3 of N first views followed by their N second views -> the loss."""
        views = self.projection(merged).float().unflatten(0, (2, -1))
        if comm.get_world_size() > 1:
            views = torch.cat(all_gather(views), dim=1)
        with full_precision(views):
            return nt_xent(views[0], views[1], self.temperature)
