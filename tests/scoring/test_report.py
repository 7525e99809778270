import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.samples import QUAD, write
from textdet.scoring.error_kinds import KINDS

MARKUP = "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(offline=True).new_page()
        browser.close()


def test_users_text_stays_text_and_the_worst_image_comes_first(tmp_path, textdet, page):
    name = "<b>=1+1&amp;"
    files = {
        "gt_a.txt": f"{QUAD},a",
        f"gt_{name}.txt": f"{QUAD},{MARKUP}\n{QUAD},b",
        f"{name}.jpg": (64, 48),
    }
    truth, results = write(tmp_path / "truth", files), write(tmp_path / "<i>", {"res_a.txt": ""})
    assert textdet("evaluate", truth, results, "--report", tmp_path / "a.html").status == 0
    page.goto((tmp_path / "a.html").as_uri())
    assert page.title() == "<i> on truth"
    assert page.locator("figcaption b").all_inner_texts() == [name, "a"]
    assert page.locator("polygon title").first.text_content() == f"miss: {MARKUP}"
    assert page.locator("script, img, i").count() == 0


def test_the_report_of_real_results_opens_offline_and_filters(real_data, tmp_path, textdet, page):
    scoring, report = real_data / "scoring", tmp_path / "a.html"
    files = scoring / "icdar2015_truth.zip", scoring / "icdar2015_pixellink.zip"
    images = real_data / "icdar2015/ch4_test_images"
    assert textdet("evaluate", *files, "--report", report, "--images", images).status == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert "0.8227" in page.locator("table").first.inner_text()
    assert page.locator("svg.plot").count() == 2
    everything = page.locator("figure:visible").count()
    assert page.locator("figure image").count() == everything >= 40

    for kind in [*KINDS, "correct"]:
        page.uncheck(f"#{kind}")
    assert page.locator("figure:visible").count() == 0
    page.check("#merged_words")
    assert 0 < page.locator("figure:visible").count() < everything
    shown = page.locator("polygon:visible").evaluate_all("all => all.map(p => p.classList[1])")
    assert set(shown) == {"merged_words"}
