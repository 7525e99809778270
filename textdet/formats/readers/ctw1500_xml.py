"""The XML training labels of CTW1500's second version."""

from xml.etree import ElementTree

from textdet.errors import TextdetError
from textdet.formats.names import name_after_file
from textdet.formats.readers.values import make_instance
from textdet.formats.records import ImageRecord
from textdet.formats.sources import LabelFile, expecting


def read_xml_file(file: LabelFile) -> list[ImageRecord]:
    try:
        root = ElementTree.fromstring(file.text().lstrip())
    except ElementTree.ParseError as error:
        raise TextdetError(f"{file.shown}:{error.position[0]}: not XML: {error}") from error
    if len(root.findall(".//image")) != 1 or any(
        e.tag != "box" for e in root.findall(".//image/*")
    ):
        raise TextdetError(f"{file.shown}: expected CTW1500's XML: one <image> of <box> elements")
    instances = []
    for number, box in enumerate(root.iter("box"), 1):
        place = f"{file.shown}, box {number}"
        with expecting(place, "<segs> with pairs of x,y"):
            points = [float(value) for value in box.findtext("segs", "").replace(",", " ").split()]
            instances.append(make_instance(place, points, box.findtext("label")))
    return [ImageRecord(name_after_file(file.path), instances)]
