import pytest
import torch
from detectron2.config import get_cfg
from detectron2.modeling import build_model as build_detectron2_model
from detectron2.structures import Boxes, Instances, pairwise_ioa
from detectron2.utils.events import EventStorage

from core_text import add_core_config
from tests.recipes import model_input, small_config
from tests.samples import box
from textdet.training.devices import build_model

WORDS = [box(10, 10, 60, 30), box(20, 40, 90, 60)]
IGNORED = box(10, 80, 120, 125, ignored=True)


@pytest.fixture
def cfg():
    torch.manual_seed(0)
    return small_config("core_text")


def proposals(boxes, size=(128, 128)):
    return [Instances(size, proposal_boxes=Boxes(torch.tensor(boxes, dtype=torch.float32)))]


def feature_maps(height, width):
    return {f"p{n}": torch.randn(1, 64, height >> n, width >> n) for n in range(2, 7)}


def test_core_plugs_into_a_plain_faster_rcnn():
    cfg = get_cfg()
    add_core_config(cfg)
    cfg.merge_from_list(
        """MODEL.DEVICE cpu MODEL.ROI_HEADS.NAME CoreROIHeads MODEL.ROI_HEADS.NUM_CLASSES 3
        MODEL.RESNETS.DEPTH 18 MODEL.RESNETS.RES2_OUT_CHANNELS 64 MODEL.RESNETS.NORM BN
        MODEL.ROI_BOX_HEAD.NUM_FC 2 MODEL.ROI_BOX_HEAD.FC_DIM 64
        MODEL.ROI_BOX_HEAD.POOLER_RESOLUTION 3
        MODEL.RPN.POST_NMS_TOPK_TRAIN 200""".split()  # noqa: SIM905
    )
    cfg.MODEL.PIXEL_STD = [57.0] * 3
    torch.manual_seed(0)
    model = build_detectron2_model(cfg)
    boxes = Boxes(torch.tensor([[5.0, 5, 65, 60], [60, 60, 125, 120]]))
    sample = {
        "image": torch.rand(3, 128, 128) * 255,
        "instances": Instances((128, 128), gt_boxes=boxes, gt_classes=torch.tensor([0, 2])),
    }
    with EventStorage():
        losses = model([sample])
    sum(losses.values()).backward()
    assert set(losses) == {
        "loss_cls",
        "loss_box_reg",
        "loss_contrastive",
        "loss_rpn_cls",
        "loss_rpn_loc",
    }
    assert losses["loss_contrastive"] > 0
    assert model.roi_heads.box_head.relations[0].query.weight.grad.any()
    assert len(model.eval()([sample])[0]["instances"].pred_boxes) > 0


def test_anchors_in_an_ignored_region_give_no_loss():
    cfg = small_config("core_text", {"MODEL.RPN.BATCH_SIZE_PER_IMAGE": 10**6})
    rpn = build_model(cfg).proposal_generator
    anchors = rpn.anchor_generator(list(feature_maps(128, 128).values()))
    targets = model_input(cfg, [*WORDS, IGNORED])["instances"]
    (labels,), _ = rpn.label_and_sample_anchors(anchors, [targets])
    inside = pairwise_ioa(targets.gt_boxes[2], Boxes.cat(anchors))[0] > 0.5
    assert inside.sum() > 100
    assert set(labels[inside].tolist()) == {-1}
    assert {0, 1} <= set(labels[~inside].tolist())


def test_proposals_in_an_ignored_region_give_no_loss(cfg):
    heads, targets = build_model(cfg).roi_heads, model_input(cfg, [*WORDS, IGNORED])["instances"]
    boxes = [[11, 10, 60, 30], [95, 5, 125, 25], [12, 82, 118, 124], [30, 90, 60, 110]]
    with EventStorage():
        (sampled,), _ = heads(None, feature_maps(128, 128), proposals(boxes), [targets])
    assert sampled.proposal_boxes.tensor.tolist() == [
        *boxes[:2],
        [10, 10, 60, 30],
        [20, 40, 90, 60],
    ]
    assert sampled.gt_classes.tolist() == [0, 1, 0, 0]


def test_labels_do_not_change_what_the_heads_predict_for_proposals(cfg):
    heads, features, seen = build_model(cfg).roi_heads, feature_maps(128, 128), []
    heads.box_predictor.register_forward_hook(lambda _, __, out: seen.append(torch.cat(out, 1)[:3]))
    boxes = proposals([[11, 10, 40, 30], [95, 5, 125, 25], [25, 40, 90, 62]])
    with EventStorage():
        for labels in WORDS, [box(70, 70, 120, 100)]:
            heads(None, features, boxes, [model_input(cfg, labels)["instances"]])
    heads.eval()(None, features, boxes)
    torch.testing.assert_close(seen[0], seen[2])
    torch.testing.assert_close(seen[1], seen[2])


def test_bfloat16_pools_from_the_right_place_far_from_the_origin(cfg):
    heads, pooled = build_model(cfg).roi_heads.eval(), []
    heads.box_pooler.register_forward_hook(lambda _, __, out: pooled.append(out))
    features = {name: each.bfloat16() for name, each in feature_maps(64, 1920).items()}
    boxes = proposals([[1803, 11, 1829, 22]], (64, 1920))
    with torch.no_grad():
        heads(None, {name: each.float() for name, each in features.items()}, boxes)
        with torch.autocast("cpu", torch.bfloat16):
            (found,), _ = heads(None, features, boxes)
    torch.testing.assert_close(pooled[0].bfloat16(), pooled[1])
    assert found.pred_boxes.tensor.dtype == torch.float32


def test_phase_1_has_two_losses_and_a_frozen_backbone(cfg):
    model = build_model(cfg)
    model.set_pretraining(True)
    before = {k: v.clone() for k, v in model.backbone.bottom_up.state_dict().items()}
    with EventStorage():
        losses = model([model_input(cfg, WORDS)] * 2)
    sum(losses.values()).backward()
    assert set(losses) == {"loss_rpn_cls", "loss_rpn_loc", "loss_contrastive"}
    assert all(each.grad is None for each in model.backbone.bottom_up.parameters())
    torch.testing.assert_close(model.backbone.bottom_up.state_dict(), before)
