import re
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import QUAD, box, contents, write
from textdet.errors import TextdetError
from textdet.formats.datasets import load_dataset
from textdet.formats.labels import read_labels
from textdet.formats.readers.line_detection import detect_line_format
from textdet.formats.readers.lines import read_lines
from textdet.formats.readers.rows import Row

SECOND = "60,10,90,10,90,30,60,30"
CLEAN = f"{QUAD},open\n{SECOND},###\n"
EXPECTED = [
    (box(10, 10, 50, 30).polygon.tolist(), False),
    (box(60, 10, 90, 30).polygon.tolist(), True),
]
CURVE = "0,0,20,4,40,0,40,12,20,16,0,12"


def read(tmp_path, text, **options):
    return read_labels([write(tmp_path, {"gt_a.txt": text})], **options)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n  \n"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ";"),
        CLEAN.replace("0,", "0.0,"),
        CLEAN.replace("###", '"###"'),
        CLEAN.replace("open", '0,"open"').replace("###", '1,"###"'),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
        CLEAN.replace(",open", ",Latin,open").replace(",###", ",None,###"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert contents(read(tmp_path, text)) == {"a": EXPECTED}


@pytest.mark.parametrize(
    "word", ["1,000", "1,500", "12,34,56", "2024", "a,b", "12,Main St", "出口", "مخرج", "a\u2028b"]
)
def test_transcriptions_stay_text(tmp_path, word):
    dataset = read(tmp_path, CLEAN.replace("open", word))
    assert contents(dataset) == {"a": EXPECTED}
    assert dataset.records[0].instances[0].text == word


@pytest.mark.parametrize("word", ["1,500", "12,34,56", "7"])
def test_numbers_after_a_curve_stay_text(tmp_path, word):
    instances = read(tmp_path, f"{CURVE},open\n{CURVE},{word}").records[0].instances
    assert [(len(each.polygon), each.text) for each in instances] == [(6, "open"), (6, word)]


def test_quadrangles_and_curves_may_share_a_file(tmp_path):
    dataset = read(tmp_path, f"{QUAD},a\n{CURVE},b\n{CURVE},7\n{QUAD},8")
    assert [len(each.polygon) for each in dataset.records[0].instances] == [4, 6, 6, 4]


@pytest.mark.parametrize("other", ["###", "open"])
def test_polygons_with_no_text_keep_every_point(tmp_path, other):
    longer = f"{CURVE},-4,6"
    dataset = read(tmp_path, f"{longer}\n{QUAD}\n{QUAD},\n{CURVE}\n{CURVE},{other}")
    assert [len(each.polygon) for each in dataset.records[0].instances] == [7, 4, 4, 6, 6]


def test_six_points_beside_quadrangles_are_never_cut_silently(tmp_path):
    assert len(read(tmp_path, f"{CURVE}\n{QUAD},###").records[0].instances[0].polygon) == 6
    with pytest.raises(TextdetError, match=":1: this is either"):
        read(tmp_path, f"{CURVE}\n{QUAD},open")


def test_a_quadrangle_in_the_corner_is_not_a_turned_box(tmp_path):
    assert read(tmp_path, "0 0 100 0 100 30 0 30 hello").format == "icdar2015"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"0.9,{QUAD}", "start with a class or a confidence"),
        ("0 0.5 0.5 0.2 0.1", "expected pixels"),
        ("2 0.1 0.1 0.5 0.1 0.5 0.3 0.1 0.3", "expected pixels"),
    ],
)
def test_other_layouts_are_refused(tmp_path, text, message):
    with pytest.raises(TextdetError, match=message):
        read(tmp_path, text)


def test_icdar2013_words_may_hold_commas_and_quotes(tmp_path):
    dataset = read(tmp_path, '1 2 30 40 "a,b"\n1, 2, 30, 40, "say \\"5\\""\n1 2 30 40 "15"')
    assert [each.text for each in dataset.records[0].instances] == ["a,b", 'say "5"', "15"]


def test_zips_with_a_subfolder_and_macos_litter(tmp_path):
    with zipfile.ZipFile(tmp_path / "labels.zip", "w") as archive:
        archive.writestr("my labels/gt_shop front.v2.txt", CLEAN)
        archive.writestr("__MACOSX/my labels/._gt_shop front.v2.txt", b"\x00\x05\xff")
    assert contents(load_dataset(tmp_path / "labels.zip")) == {"shop front.v2": EXPECTED}


@pytest.mark.parametrize(
    "line",
    [
        "10,10,50,1O,50,30,10,30,a",
        "10,10,50,10,50,30,10,a",
        "x1,y1,x2,y2",
        "nan" + QUAD[2:],
        "1e99" + QUAD[2:],
    ],
)
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(TextdetError, match=r"gt_a\.txt:4: expected 8 numbers"):
        read(tmp_path, f"{CLEAN}\n{line}")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_named(tmp_path, encoding):
    with pytest.raises(TextdetError, match=r"gt_a\.txt:1: not UTF-8"):
        read(tmp_path, CLEAN.replace("open", "café").encode(encoding))


def test_shares_of_the_image_are_not_taken_for_pixels(tmp_path):
    with pytest.raises(TextdetError, match="expected pixels"):
        read(tmp_path, "0.1,0.1,0.5,0.1,0.5,0.3,0.1,0.3,a")


def test_labels_that_fit_two_formats_name_the_option(tmp_path, textdet):
    folder = write(tmp_path, {"gt_a.txt": f"{QUAD},5,20"})
    refused = textdet("evaluate", folder, folder)
    assert refused.status == 1
    assert re.search(
        r"gt_a\.txt:1.*--truth-format icdar2015 or --truth-format polygons", refused.err
    )
    for name, points in ("icdar2015", 4), ("polygons", 5):
        assert len(read_labels([folder], name).records[0].instances[0].polygon) == points


def test_faulty_polygons_are_repaired_or_ignored_and_reported_once(tmp_path, textdet):
    lines = [
        "10,10,50,30,50,10,10,30,bow",
        "0,0,5,5,9,9,20,20,flat",
        "5,5,9,9,9,9,5,5,two",
        "90,50,130,50,130,70,90,70,out",
    ]
    folder = write(
        tmp_path / "set", {"gt_a.txt": "\n".join([*lines, lines[0]]), "a.jpg": (100, 80)}
    )
    dataset = load_dataset(folder)
    assert [each.ignored for each in dataset.records[0].instances] == [
        False,
        True,
        True,
        False,
        False,
    ]
    assert contents(dataset)["a"][0] == EXPECTED[0]
    assert sorted(problem.place[-1] for problem in dataset.problems) == list("12345")
    results = write(tmp_path / "results", {"res_a.txt": QUAD})
    assert textdet("evaluate", folder, results).err.count("2 x polygon that crosses itself") == 1


@pytest.mark.parametrize(
    ("text", "points", "scores"),
    [
        (f"{QUAD}\n{QUAD}", [4, 4], [None, None]),
        (f"{QUAD},0.9\n{QUAD},1e-2", [4, 4], [0.9, 0.01]),
        (f"{QUAD},0.9,open\n{QUAD},0.5,12", [4, 4], [0.9, 0.5]),
        (f"{QUAD},0.9\n{CURVE},0.5", [4, 6], [0.9, 0.5]),
        (f"{CURVE},####0.9\n{QUAD},####0.5", [6, 4], [0.9, 0.5]),
        (f"{QUAD},open\n{QUAD},12", [4, 4], [None, None]),
        ("1,2,30,40,0.9", [4], [0.9]),
        ("10 10 110 40 0.9 0", [4], [0.9]),
        (f"{QUAD},0.9,0\n{QUAD},1,0", [4, 4], [0.9, 1]),
        (f"{CURVE},0.9,hi\n{QUAD},0.8,yo\n{QUAD},0.7,2024", [6, 4, 4], [0.9, 0.8, 0.7]),
        ("0.5,0,100,0,100,30,0.5,30", [4], [None]),
    ],
)
def test_results_with_and_without_confidences(tmp_path, text, points, scores):
    instances = read(tmp_path, text, results=True).records[0].instances
    assert [len(each.polygon) for each in instances] == points
    assert [each.score for each in instances] == scores


def test_a_missing_confidence_is_named(tmp_path):
    with pytest.raises(TextdetError, match=":2: expected a confidence"):
        read(tmp_path, f"{QUAD},0.9\n{QUAD}\n{QUAD},0.8", results=True)


def read_rows(lines, *, results=False):
    rows = [Row.split(f"line {n}", line.strip()) for n, line in enumerate(lines) if line.strip()]
    name = detect_line_format(rows, results=results, option="--format")
    return read_lines({"a": rows}, name, results=results)[0].instances


@given(
    st.lists(st.integers(-50, 5000), min_size=8, max_size=8),
    st.from_regex(r"[^\W\d][\w,]{0,8}\w", fullmatch=True),
)
def test_any_quadrangle_and_word_read_back(numbers, word):
    instance = read_rows([",".join(map(str, [*numbers, word])), f"{QUAD},open"])[0]
    assert (instance.polygon.ravel().tolist(), instance.text) == (numbers, word)


@given(st.lists(st.text('0123456789,,,, .;-#e"', max_size=60), max_size=4), st.booleans())
def test_any_lines_give_finite_polygons_or_an_error_with_its_place(lines, results):
    try:
        assert all(np.isfinite(each.polygon).all() for each in read_rows(lines, results=results))
    except TextdetError as error:
        assert str(error).startswith("line ")
