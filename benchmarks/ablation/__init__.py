"""Ablations: arms that differ in one thing, over several seeds, with their uncertainty."""
