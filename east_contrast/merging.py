"""EAST's feature-merging branch."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional as F


def conv_block(in_channels: int, out_channels: int, kernel_size: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(in_channels, out_channels, kernel_size, padding=kernel_size // 2, bias=False),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(inplace=True),
    )


class FeatureMerging(nn.Module):
    """From the coarsest map down: double its size, join the next, then a 1x1 and a 3x3."""

    def __init__(self, feature_channels: Sequence[int], merge_channels: Sequence[int]) -> None:
        """`feature_channels` runs from f1 (stride 4) to f4, `merge_channels` from m1 to m3."""
        super().__init__()
        coarse = [feature_channels[-1], *merge_channels[:-1]]
        self.stages = nn.ModuleList(
            nn.Sequential(conv_block(above + beside, out, 1), conv_block(out, out, 3))
            for above, beside, out in zip(
                coarse, feature_channels[-2::-1], merge_channels, strict=True
            )
        )

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        """f1 to f4 -> m3, at the size of f1."""
        merged = features[-1]
        for stage, feature in zip(self.stages, features[-2::-1], strict=True):
            mix, *rest = (layer for block in stage.children() for layer in block.children())
            # Doubling and a 1x1 commute, and the coarse map has a quarter of the pixels.
            for_coarse, for_fine = mix.get_parameter("weight").split(
                [merged.shape[1], feature.shape[1]], dim=1
            )
            doubled = F.interpolate(
                F.conv2d(merged, for_coarse), feature.shape[-2:], mode="bilinear"
            )
            merged = F.conv2d(feature, for_fine).add_(doubled)
            for layer in rest:
                merged = layer(merged)
        return merged
