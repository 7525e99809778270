import pytest
import torch
from detectron2.layers import ROIAlign

from core_text.roi_align import SeparableROIAlign
from tests.gradients import assert_same_with_gradients


@pytest.mark.parametrize("sampling_ratio", [0, 2])
@pytest.mark.parametrize("seed", range(3))
def test_it_equals_detectron2s(seed, sampling_ratio):
    torch.manual_seed(seed)
    features = torch.randn(2, 3, 20, 30).to(memory_format=torch.channels_last).requires_grad_()
    corners = torch.rand(60, 2) * 160 - 30  # some lie partly or wholly outside
    sizes = torch.rand(60, 2) ** 3 * 150
    sizes[:3] = torch.tensor([[0, 0], [0, 9], [9, 0]])
    rois = torch.cat([torch.randint(2, (60, 1)), corners, corners + sizes], dim=1)
    ours, theirs = (
        layer((7, 5), 0.25, sampling_ratio)(features, rois)
        for layer in (SeparableROIAlign, ROIAlign)
    )
    assert_same_with_gradients(ours, theirs, [features], tolerance=1e-4)


def test_no_boxes():
    pooled = SeparableROIAlign((7, 7), 0.25, 0)(torch.randn(1, 3, 8, 8), torch.zeros(0, 5))
    assert pooled.shape == (0, 3, 7, 7)
