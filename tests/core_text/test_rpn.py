import pytest
import torch
from detectron2.modeling.proposal_generator import RPN
from detectron2.structures import ImageList
from detectron2.utils.events import EventStorage

from tests.gradients import assert_same_with_gradients
from tests.recipes import model_input, small_config
from tests.samples import box
from textdet.training.devices import build_model


@pytest.mark.parametrize("anchors_per_image", [64, 10**6])
def test_losses_at_the_sampled_cells_equal_detectron2s_dense_ones(anchors_per_image):
    cfg = small_config("core_text", {"MODEL.RPN.BATCH_SIZE_PER_IMAGE": anchors_per_image})
    torch.manual_seed(0)
    rpn = build_model(cfg).proposal_generator
    levels = {f"p{n}": torch.randn(3, 64, 64 >> n, 128 >> n).requires_grad_() for n in range(2, 7)}
    images = ImageList(torch.zeros(3, 3, 64, 128), [(64, 128)] * 3)
    labels = [[box(0, 0, 60, 20), box(90, 40, 128, 64)], [], [box(20, 30, 70, 50)]]
    targets = [model_input(cfg, each)["instances"] for each in labels]

    def run(forward):
        torch.manual_seed(1)
        with EventStorage():
            proposals, losses = forward(rpn, images, levels, targets)
        scaled = torch.stack(list(losses.values())) * anchors_per_image
        return [each.proposal_boxes.tensor for each in proposals], scaled

    (our_boxes, ours), (their_boxes, theirs) = run(type(rpn).forward), run(RPN.forward)
    torch.testing.assert_close(our_boxes, their_boxes)
    assert_same_with_gradients(ours, theirs, [levels["p2"], *rpn.parameters()], tolerance=1e-3)
