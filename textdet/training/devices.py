"""Choosing the device and the precision."""

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext

import torch
from detectron2.config import CfgNode
from detectron2.modeling import META_ARCH_REGISTRY
from torch import nn

from textdet.errors import TextdetError
from textdet.training.methods import find_method
from textdet.training.winograd import WinogradConvolutions

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from malloc.h


def choose_device(cfg: CfgNode) -> torch.device:
    if cfg.MODEL.DEVICE == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if cfg.MODEL.DEVICE.startswith("cuda") and not torch.cuda.is_available():
        raise TextdetError(
            f'MODEL.DEVICE is {cfg.MODEL.DEVICE}, but PyTorch finds no GPU; use "auto"'
        )
    return torch.device(cfg.MODEL.DEVICE)


def choose_precision(cfg: CfgNode) -> torch.dtype:
    """Half precision only where the hardware has it: emulated, it is slower than float32."""
    device = choose_device(cfg)
    if cfg.SOLVER.AMP.ENABLED and device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if cfg.SOLVER.AMP.ENABLED and device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def fast_arithmetic(cfg: CfgNode) -> AbstractContextManager[object]:
    """The context for forward passes: mixed precision, or failing that, cheaper convolutions."""
    device, precision = choose_device(cfg), choose_precision(cfg)
    if precision != torch.float32:
        return torch.autocast(device.type, precision)
    return WinogradConvolutions() if device.type == "cpu" else nullcontext()


def full_precision(like: torch.Tensor) -> torch.autocast:
    """For coordinates and losses: bfloat16 cannot tell 1,500 from 1,503."""
    return torch.autocast(like.device.type, enabled=False)


def keep_freed_memory() -> None:
    """glibc gives each large tensor fresh pages, and faulting them in slows every step."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def build_model(cfg: CfgNode) -> nn.Module:
    """The config's model with random weights, channels-last, on its device."""
    find_method(cfg.MODEL.META_ARCHITECTURE)  # a fresh worker may not have imported it yet
    model = META_ARCH_REGISTRY.get(cfg.MODEL.META_ARCHITECTURE)(cfg)
    return model.to(choose_device(cfg), memory_format=torch.channels_last)
