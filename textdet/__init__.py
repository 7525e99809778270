"""Scene text detection on detectron2."""
