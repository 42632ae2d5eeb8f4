import shutil

import pytest

import qbs

TITLE = '<img src=x onerror="document.title=1"><script>alert(1)</script>.csv'


def test_the_page_in_a_browser(tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    if not (browser_path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no browser")
    device = qbs.BosonSampler.haar(3, 9, rng=0)
    samples = device.sample(2000, rng=0)
    path = tmp_path / "report.html"
    qbs.write_report(
        path, qbs.certify(samples, device=device, rng=0), samples, device=device, title=TITLE
    )

    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=browser_path, args=["--disable-background-networking"]
        )
        page, requests = browser.new_page(viewport={"width": 400, "height": 700}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert page.inner_text("body").startswith("Verdict: indistinguishable")
        assert page.inner_text("#source") == TITLE
        assert page.locator("script").count() == 0
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [
            True,
            True,
        ]
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        browser.close()
