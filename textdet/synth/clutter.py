"""Patterns that look like text and are not: railings, bar codes, rows of lamps and windows."""

import cv2
import numpy as np

from textdet.synth.lettering import Block

HEIGHT = 32


def pattern(rng: np.random.Generator) -> Block:
    pitch, count, kind = int(rng.integers(8, 40)), int(rng.integers(4, 20)), rng.integers(5)
    cell, thickness = np.zeros((HEIGHT, pitch), np.uint8), int(rng.integers(1, 6))
    match kind:
        case 0:
            cell[:, :thickness] = cell[: thickness * rng.integers(2)] = 255
        case 1:
            cv2.circle(cell, (pitch // 2, HEIGHT // 2), min(pitch, HEIGHT) // 3, 255, -1)
        case 2:
            cv2.rectangle(
                cell, (2, 2), (pitch - 4, HEIGHT - 4), 255, -1 if rng.random() < 0.5 else 2
            )
        case 3:
            zigzag = np.array([[0, 0], [pitch // 2, HEIGHT], [pitch, 0]])
            cv2.polylines(cell, [zigzag], False, 255, thickness)
        case _:
            bars = np.repeat(rng.integers(2, size=6 * count, dtype=np.uint8) * 255, 2)
            return Block(np.tile(bars, (HEIGHT, 1)), [])
    return Block(np.tile(cell, (int(rng.integers(1, 4)), count)), [])
