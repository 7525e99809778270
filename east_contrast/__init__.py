"""EAST with a SimCLR branch (Wei et al., 2021). Importing the package registers the method."""

from east_contrast.config import add_east_config
from east_contrast.mapper import EastMapper
from east_contrast.model import ContrastiveEast
from textdet.training.methods import Method, register_method

__all__ = ["ContrastiveEast", "add_east_config"]

register_method(ContrastiveEast.__name__, Method(add_east_config, EastMapper, "rbox_maps"))
