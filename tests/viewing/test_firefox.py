"""The lineage page in Firefox, which must draw and list what Chromium does.

Playwright drives only its own build of Firefox, so this uses Mozilla's Marionette client.
"""

import shutil

import pytest

from tests.viewing.conftest import require
from tests.viewing.reader import FLAWS, IS_SETTLED, ROWS

# No host name resolves, and nothing is reported or probed.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


@pytest.fixture
def firefox(tmp_path):
    from marionette_driver.marionette import Marionette

    executable = require(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is not on PATH")
    browser = Marionette(bin=executable, headless=True, port=0, prefs=_OFFLINE, gecko_log=str(tmp_path / "gecko.log"))
    try:
        browser.start_session()
        browser.set_window_rect(width=1440, height=940)
        yield browser
    finally:
        browser.cleanup()


@pytest.mark.slow
def test_firefox_shows_the_same(firefox, shop, shop_file):
    from marionette_driver import Wait

    def run(function, *arguments):
        return firefox.execute_script(f"return ({function})(...arguments)", arguments)

    def assert_same_as_chromium():
        Wait(firefox, timeout=30).until(lambda _: run(IS_SETTLED))
        cards = run("() => [...document.querySelectorAll('.card')].map(card => card.dataset.id)")
        assert (cards, run(ROWS, "")) == (shop.cards(), shop.rows(""))
        assert run(FLAWS) == []

    firefox.navigate(shop_file.as_uri())
    assert_same_as_chromium()
    for selector in (".card[data-id$='crm/customers'] [data-column=email]", ".card .steps", "#tag", "#tags a"):
        firefox.find_element("css selector", selector).click()
        shop.click(selector)
        assert_same_as_chromium()
