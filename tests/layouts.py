"""Generated scenes, written as each benchmark is downloaded and as each tool saves its labels."""

import io
import json
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image
from scipy.io import savemat

from tests.samples import write
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import CURVED_LINES, SceneSettings


def scenes(count, seed=0, *, curved=False, upright=False, ignoring=True):
    """Pairs of an image and its instances, with whole coordinates. The first of each is ignored."""
    settings = replace(
        CURVED_LINES if curved else SceneSettings(),
        width=224,
        height=192,
        text_heights=(14, 20),
        max_texts=8,
        max_degrees=0 if upright else 30,
    )
    made = []
    for number in range(count):
        image, instances = generate_scene(settings, np.random.default_rng([seed, number]))
        instances = [replace(each, polygon=np.rint(each.polygon)) for each in instances]
        if ignoring:
            instances[0] = replace(instances[0], text="###", ignored=True)
        made.append((image, instances))
    return made


def joined(values, separator=","):
    return separator.join(str(int(value)) for value in np.ravel(values))


def bounds(each):
    return [*each.polygon.min(axis=0), *each.polygon.max(axis=0)]


def lines(spell, end="\n", start=""):
    return lambda instances: start + "".join(spell(each) + end for each in instances)


def turned_box(each):
    (x, y), (width, height), degrees = cv2.minAreaRect(each.polygon.astype(np.float32))
    corner = f"{x - width / 2} {y - height / 2} {width} {height}"
    return f"0 {int(each.ignored)} {corner} {np.radians(degrees):.6f}"


def total_text_line(each):
    xs, ys = (joined(values, " ") for values in each.polygon.T)
    orientation, text = ("#", "#") if each.ignored else ("c", each.text)
    wrapped = ys.replace(" ", "\n  ", 1)
    return f"x: [[{xs}]], y: [[{wrapped}]], ornt: [u'{orientation}'], transcriptions: [u'{text}']"


def total_text_mat(instances):
    table = np.empty((len(instances), 6), dtype=object)
    for row, each in zip(table, instances, strict=True):
        xs, ys = each.polygon.T.astype(np.int16)
        for index, cell in enumerate(
            ["x:", xs, "y:", ys, *("##" if each.ignored else (each.text, "c"))]
        ):
            row[index] = cell
    savemat(file := io.BytesIO(), {"polygt": table})
    return file.getvalue()


def ctw_xml(instances):
    boxes = lines(
        lambda e: f"<box><label>\n {e.text}\n</label><segs>\n {joined(e.polygon)}\n</segs></box>"
    )
    return f'<Annotataions>\n<image file="x.jpg">\n{boxes(instances)}</image></Annotataions>'


def labelme(instances):
    shapes = [
        {"label": e.text, "points": e.polygon.tolist(), "shape_type": "polygon"} for e in instances
    ]
    return json.dumps({"version": "5.4.1", "shapes": shapes, "imageData": None}, indent=1)


SPELLINGS = {
    "icdar2013": lines(lambda e: f'{joined(bounds(e), " ")} "{e.text}"'),
    "icdar2013_test": lines(lambda e: f'{joined(bounds(e), ", ")}, "{e.text}"'),
    "icdar2015": lines(lambda e: f"{joined(e.polygon)},{e.text}", "\r\n", "\ufeff"),
    "mlt": lines(lambda e: f"{joined(e.polygon)},{'None' if e.ignored else 'Latin'},{e.text}"),
    "ctw1500_v1": lines(lambda e: f"{joined(bounds(e))},{joined(e.polygon - bounds(e)[:2])}"),
    "ctw1500_v2": lines(lambda e: f"{joined(e.polygon)},####{e.text}"),
    "ctw1500_xml": ctw_xml,
    "totaltext": lines(total_text_line),
    "totaltext_mat": total_text_mat,
    "td500": lines(turned_box),
    "hust_tr400": lines(lambda e: f"{turned_box(e)} {e.text}"),
    "polygons": lines(lambda e: f"{joined(e.polygon)},{e.text}"),
    "labelme": labelme,
}

# Name -> the pattern of its images' paths, that of its labels', and their spelling.
LAYOUTS = {
    "icdar2013_trainval": (
        "icdar2013/Challenge2_Training_Task12_Images/10{}.jpg",
        "icdar2013/Challenge2_Training_Task1_GT/gt_10{}.txt",
        "icdar2013",
    ),
    "icdar2013_test": (
        "icdar2013/Challenge2_Test_Task12_Images/img_{}.jpg",
        "icdar2013/Challenge2_Test_Task1_GT/gt_img_{}.txt",
        "icdar2013_test",
    ),
    "icdar2015_trainval": (
        "icdar2015/ch4_training_images/img_{}.jpg",
        "icdar2015/ch4_training_localization_transcription_gt/gt_img_{}.txt",
        "icdar2015",
    ),
    "icdar2015_test": (
        "icdar2015/ch4_test_images/img_{}.jpg",
        "icdar2015/Challenge4_Test_Task1_GT/gt_img_{}.txt",
        "icdar2015",
    ),
    "mlt2017_train": (
        "mlt2017/ch8_training_images_{0}/img_{0}.png",
        "mlt2017/ch8_training_localization_transcription_gt_v2/gt_img_{}.txt",
        "mlt",
    ),
    "mlt2017_val": (
        "mlt2017/ch8_validation_images/img_{}.gif",
        "mlt2017/ch8_validation_localization_transcription_gt_v2/gt_img_{}.txt",
        "mlt",
    ),
    "mlt2017_test": ("mlt2017/ch8_test_images/ts_img_{:05}.jpg", None, None),
    "ctw1500_v1_trainval": (
        "ctw1500/train/text_image/{:04}.jpg",
        "ctw1500/train/text_label_curve/{:04}.txt",
        "ctw1500_v1",
    ),
    "ctw1500_v1_test": (
        "ctw1500/test/text_image/1{:03}.jpg",
        "ctw1500/test/text_label_curve/1{:03}.txt",
        "ctw1500_v1",
    ),
    "ctw1500_v2_trainval": (
        "ctw1500/train_images/{:04}.jpg",
        "ctw1500/ctw1500_train_labels/{:04}.xml",
        "ctw1500_xml",
    ),
    "ctw1500_v2_test": (
        "ctw1500/test_images/1{:03}.jpg",
        "ctw1500/gt_ctw1500/0001{:03}.txt",
        "ctw1500_v2",
    ),
    "totaltext_trainval": (
        "totaltext/Images/Train/img1{}.JPG",
        "totaltext/txt_format/Train/poly_gt_img1{}.txt",
        "totaltext",
    ),
    "totaltext_test": (
        "totaltext/Images/Test/img{}.jpg",
        "totaltext/Groundtruth/Polygon/Test/poly_gt_img{}.mat",
        "totaltext_mat",
    ),
    "msra_td500_trainval": (
        "msra_td500/MSRA-TD500/train/IMG_{:04}.JPG",
        "msra_td500/MSRA-TD500/train/IMG_{:04}.gt",
        "td500",
    ),
    "msra_td500_test": (
        "msra_td500/MSRA-TD500/test/IMG_{:04}.JPG",
        "msra_td500/MSRA-TD500/test/IMG_{:04}.gt",
        "td500",
    ),
    "hust_tr400_trainval": ("hust_tr400/IMG_{:04}.jpg", "hust_tr400/IMG_{:04}.gt", "hust_tr400"),
}


def scenes_for(spelling, count, seed=0):
    return scenes(
        count,
        seed,
        curved=spelling.startswith(("ctw", "total", "polygons")),
        upright=spelling.startswith("icdar2013"),
        ignoring=spelling != "ctw1500_v1",
    )


def write_benchmark(root, name, count=3):
    images, labels, spelling = LAYOUTS[name]
    made = scenes_for(spelling or "", count, seed=list(LAYOUTS).index(name))
    for number, (image, instances) in enumerate(made, 1):
        path = root / images.format(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path)
        if labels:
            write(root, {labels.format(number): SPELLINGS[spelling](instances)})
    return made


def listing(tool, labels):
    """The one file in which a tool lists images' names with their instances."""
    if tool == "paddleocr":
        entries = {
            n: [{"transcription": e.text, "points": e.polygon.tolist()} for e in each]
            for n, each in labels.items()
        }
        return "".join(
            f"{n}\t{json.dumps(each, ensure_ascii=False)}\n" for n, each in entries.items()
        )
    if tool == "mmocr":
        images = [
            {
                "img_path": name,
                "instances": [
                    {"polygon": e.polygon.ravel().tolist(), "ignore": e.ignored} for e in each
                ],
            }
            for name, each in labels.items()
        ]
        return json.dumps({"data_list": images}, indent=1)
    annotations = [
        {
            "image_id": number,
            "iscrowd": int(e.ignored),
            "segmentation": [e.polygon.ravel().tolist()],
        }
        for number, each in enumerate(labels.values())
        for e in each
    ]
    images = [{"id": number, "file_name": name} for number, name in enumerate(labels)]
    return json.dumps({"images": images, "annotations": annotations}, indent=1)
