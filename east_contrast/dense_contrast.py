"""Beyond the paper: NT-Xent between matching locations of the two views. Training only.

A few whole images are told apart by their layout alone. A location is not, so its features must
survive whatever was done to the second view.
"""

from torch import Tensor, nn
from torch.nn import functional as F

from east_contrast.contrast import nt_xent
from textdet.training.devices import full_precision

_LOCATIONS = 256  # of a batch, about half of them on words
_POOLING = 2  # of m3, since neighbouring cells are too alike to be each other's negatives


def matching_locations(merged: Tensor, text: Tensor) -> Tensor:
    """m3 of N first views and then N second views, and (N, H, W) flags -> (2, locations, C)."""
    on_word = F.max_pool2d(text.float(), _POOLING).flatten()
    chances = on_word / on_word.sum().clamp(min=1) + 1 / len(on_word)
    chosen = chances.multinomial(min(_LOCATIONS, len(chances)))
    cells = F.avg_pool2d(merged, _POOLING).movedim(1, -1)
    return cells.reshape(2, -1, merged.shape[1])[:, chosen]


class DenseContrast(nn.Module):
    def __init__(
        self, channels: int, hidden_dim: int, embedding_dim: int, temperature: float
    ) -> None:
        super().__init__()
        self.temperature = temperature
        self.projection = nn.Sequential(
            nn.Linear(channels, hidden_dim),
            nn.ReLU(inplace=True),
            nn.Linear(hidden_dim, embedding_dim),
        )

    def forward(self, merged: Tensor, text: Tensor) -> Tensor:
        first, second = self.projection(matching_locations(merged, text)).float()
        with full_precision(first):
            return nt_xent(first, second, self.temperature)
