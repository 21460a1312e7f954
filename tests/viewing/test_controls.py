"""The lineage page under the mouse and the keyboard."""

import pytest

RAW = "teckel://shop.crm/raw_customers"
CUSTOMERS = "s3://shop-lake/crm/customers"
PUBLIC = "s3://shop-public/regional_sales"
WAREHOUSE = "postgres://warehouse.shop.example:5432/analytics.finance.daily_revenue"


def test_a_drag_pans_and_selects_nothing_and_a_resize_fits_again(shop):
    before = shop.card(CUSTOMERS).bounding_box()
    shop.tab.mouse.move(before["x"] + 50, before["y"] + 12)
    shop.tab.mouse.down()
    shop.tab.mouse.move(before["x"] + 110, before["y"] + 12, steps=3)
    shop.tab.mouse.up()
    assert shop.card(CUSTOMERS).bounding_box()["x"] == pytest.approx(before["x"] + 60, abs=1)
    assert "#" not in shop.tab.url

    shop.tab.set_viewport_size({"width": 1150, "height": 760})
    shop.tab.evaluate("new Promise(requestAnimationFrame)")
    assert shop.out_of_sight() == []


def test_search_finds_each_kind_and_the_keyboard_does_the_rest(shop):
    assert shop.search("RAW_CUST")[0] == f"input · {RAW}"
    assert shop.search("clickstream") == ["pipeline · shop.web/clickstream"]
    assert shop.search("phone raw_customers") == [f"column of {RAW}"]
    assert shop.search("no such thing") == []
    assert shop.search("shop-public/regional") == [f"table · {PUBLIC}"]
    shop.press("Enter")
    assert shop.focused() == PUBLIC
    shop.press("ArrowLeft")
    assert shop.focused() == WAREHOUSE
    shop.press("Space")
    assert "teckel://shop.finance/customer_orders" in shop.cards()
    shop.press("Enter")
    assert shop.cards(".selected") == [WAREHOUSE]
    scale = shop.scale()
    shop.press("+")
    assert shop.scale() > scale

    shop.tab.get_by_role("link", name="buyers", exact=True).last.press("Enter")
    shop.settle()
    assert shop.tab.evaluate("document.activeElement.closest('#panel') !== null")
    shop.press("Escape")
    assert (shop.cards(".selected"), shop.tab.locator(".row.start").count()) == ([WAREHOUSE], 0)
    shop.press("Escape")
    assert shop.cards(".selected") == []


def test_escape_and_slash_work_in_the_tag_menu(shop):
    shop.follow(tag="pii")
    shop.tab.press("#tag", "ArrowDown")
    shop.tab.wait_for_selector("#tags a")
    shop.press("Escape")
    assert not shop.tab.is_visible("#tags")
    assert shop.tab.url.endswith("#tag=pii")
    shop.press("Escape")
    assert shop.tab.url.endswith("#map")
    shop.press("Enter")
    shop.press("/")
    assert shop.tab.evaluate("document.activeElement.id") == "search"
    assert not shop.tab.is_visible("#tags")


def test_back_returns_to_the_same_place_in_a_list(shop):
    shop.follow(at=RAW)
    shop.click("[data-list=downstream-steps] summary")
    shop.click("[data-list=downstream-steps] button")
    last = shop.tab.locator("[data-list=downstream-steps] li a").last
    last.scroll_into_view_if_needed()
    before = last.bounding_box()
    shop.click(last)
    assert shop.tab.evaluate("document.getElementById('side').scrollTop") == 0
    shop.tab.go_back()
    shop.settle()
    assert last.bounding_box() == before


def test_the_theme_follows_the_system_until_it_is_chosen_and_is_then_remembered(shop):
    def is_dark():
        return shop.tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    assert not is_dark()
    shop.tab.emulate_media(color_scheme="dark")
    assert is_dark()
    shop.click("#theme")
    shop.tab.reload()
    shop.settle()
    assert not is_dark()
