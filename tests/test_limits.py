"""Past each limit there is one quick message, in a process with little memory and time."""

import json
import resource
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from tests.samples import QUAD, REPOSITORY, write
from textdet import limits
from textdet.formats.images import read_sizes

MEMORY, CPU_SECONDS = 1536 * 2**20, 30


def refusal(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command = [sys.executable, "-m", "textdet", *arguments]
    run = subprocess.run(command, cwd=REPOSITORY, preexec_fn=cap, capture_output=True, text=True)
    assert run.returncode == 1 and "Traceback" not in run.stderr and "Warning" not in run.stderr
    return run.stderr


def png_header(width, height):
    chunks = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT", b"IEND"
    packed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(packed)


def test_image_pixels(tmp_path):
    write(tmp_path, {"a.png": png_header(16_000, 16_000), "b.png": png_header(10**5, 10**5)})
    message = refusal("detect", tmp_path, "--output", tmp_path / "out")
    assert message.count("has over 250,000,000 pixels") == 2


@pytest.mark.filterwarnings("error")
def test_a_phones_largest_photo_is_within_the_limit(tmp_path):
    write(tmp_path, {"a.png": png_header(16_320, 12_240)})
    assert read_sizes(tmp_path / "a.png")[0] == (16_320, 12_240)


@pytest.mark.parametrize("points", [limits.MAX_POINTS + 1, 20_000_000])
def test_polygon_points(tmp_path, points):
    write(tmp_path, {"a.txt": "15,7," * points + "word"})
    assert "10,000 points" in refusal("inspect", tmp_path)


def test_instances(tmp_path):
    write(tmp_path, {"lines/a.txt": f"{QUAD}\n" * 4_000_000})
    assert "an image may have 100,000" in refusal("inspect", tmp_path / "lines")
    shapes = [{"points": [[0, 0], [9, 0], [9, 9]]}] * (limits.MAX_INSTANCES + 1)
    write(tmp_path, {"json/a.json": json.dumps({"shapes": shapes})})
    assert "an image may have 100,000" in refusal("inspect", tmp_path / "json")


def test_a_pile_of_duplicates(tmp_path):
    write(tmp_path, {"a.txt": f"{QUAD}\n" * 15_000})
    assert "remove duplicates" in refusal("evaluate", tmp_path, tmp_path)


def test_unpacked_zip_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", QUAD)
        archive.getinfo("a.txt").file_size = limits.MAX_UNPACKED_BYTES + 1  # as its index states
    assert "unpacks to over 2 GiB" in refusal("inspect", tmp_path / "a.zip")
