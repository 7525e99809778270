"""Running a PyTorch model on one image."""

import torch
from detectron2.config import CfgNode
from detectron2.evaluation import inference_context
from torch import nn

from textdet.formats.images import Pixels
from textdet.formats.records import TextInstance
from textdet.inference.decoding import DecodingSettings, decode
from textdet.inference.resizing import resize_for_inference
from textdet.training.devices import fast_arithmetic
from textdet.training.loader import image_tensor
from textdet.training.methods import find_method


class Predictor:
    """Gives an image's detections at every score, best first, in the image's own pixels."""

    def __init__(self, cfg: CfgNode, model: nn.Module, *, curved_data: bool = False) -> None:
        self.cfg, self.model = cfg, model
        self.output_kind = find_method(cfg.MODEL.META_ARCHITECTURE).output_kind
        settings = {key.lower(): value for key, value in cfg.TEST.DECODING.items()}
        shape = settings.pop("shape")
        curved = curved_data if shape == "auto" else shape == "curved"
        self.settings = DecodingSettings(curved=curved, **settings)

    def __call__(self, image: Pixels) -> list[TextInstance]:
        resized = resize_for_inference(
            image, self.cfg.INPUT.MIN_SIZE_TEST, self.cfg.INPUT.MAX_SIZE_TEST
        )
        scale = (image.shape[1] / resized.shape[1], image.shape[0] / resized.shape[0])
        return self.detect_as_is(resized, scale)

    def detect_as_is(
        self, image: Pixels, scale: tuple[float, float] = (1, 1)
    ) -> list[TextInstance]:
        with inference_context(self.model), torch.no_grad(), fast_arithmetic(self.cfg):
            (outputs,) = self.model([{"image": image_tensor(image)}])
        arrays = {name: tensor.float().cpu().numpy() for name, tensor in outputs.items()}
        return decode(self.output_kind, arrays, self.settings, scale)
