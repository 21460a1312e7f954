"""The system's Chromium, cut off from every other host, and the lineage page as a reader sees it."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

_OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_ROWS = """name => {
  const list = document.querySelector(`[data-list=${name}]`), more = list.querySelector("button");
  while (!more.hidden) more.click();
  return [...list.querySelectorAll("li")].map(row => ({...row.dataset}));
}"""
_FOLLOW = """hash => new Promise(done => {
  if (location.hash === hash) return done();
  addEventListener("hashchange", () => done(), {once: true});
  location.hash = hash;
})"""
# Pairs of shapes that overlap, texts that leave their shapes, and links that pass through a shape.
_FLAWS = """() => {
  const shapes = [...document.querySelectorAll(".shape")].map(shape => {
    const {e, f} = shape.transform.baseVal.consolidate().matrix;
    const {width, height} = shape.querySelector(".body").getBBox();
    return {shape, id: shape.dataset.id, left: e, top: f, right: e + width, bottom: f + height};
  });
  const flaws = [];
  for (const a of shapes) {
    for (const b of shapes) {
      if (a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) {
        flaws.push(`${a.id} overlaps ${b.id}`);
      }
    }
    for (const text of a.shape.querySelectorAll(".title, .subtitle")) {
      const {x, width} = text.getBBox();
      if (x + width > a.right - a.left) flaws.push(`the text of ${a.id} is too long`);
    }
  }
  for (const wire of document.querySelectorAll(".wire")) {
    const ends = [...wire.getAttribute("d").matchAll(/([^ MC]+),([^ MC]+)(?=C|$)/g)].map(([, x, y]) => [+x, +y]);
    if (ends.flat().some(Number.isNaN)) flaws.push("a link has no place");
    ends.slice(1).forEach(([x, y], index) => {
      const [xs, ys] = [[x, ends[index][0]], [y, ends[index][1]]];
      const hit = shapes.find(s => Math.max(...xs) > s.left + 1 && Math.min(...xs) < s.right - 1
        && Math.max(...ys) > s.top + 1 && Math.min(...ys) < s.bottom - 1);
      if (hit) flaws.push(`a link crosses ${hit.id}`);
    });
  }
  return flaws;
}"""


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def launched(executable):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=_OFFLINE)


def confine(context, url):
    """Lets pages reach the host of this address alone."""
    context.route(lambda other: urlsplit(other).netloc != urlsplit(url).netloc, lambda route: route.abort())


class Reader:
    """Someone with a lineage page open. `faults` collects its console's complaints, and any request that it makes."""

    def __init__(self, context, file, fragment="") -> None:
        self.tab, self.faults = context.new_page(), []
        self.tab.on("console", lambda message: self.faults.append(message.text))
        self.tab.on("pageerror", lambda error: self.faults.append(error.stack))
        self.tab.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.tab.on("request", lambda sent: sent.url.startswith(file.as_uri()) or self.faults.append(sent.url))
        self.tab.goto(file.as_uri() + fragment)
        self.tab.wait_for_selector("#panel h2")

    def follow(self, **choices):
        self.tab.evaluate(_FOLLOW, "#" + (urlencode(choices, doseq=True) or "map"))

    def search(self, text):
        self.tab.fill("#search", text)
        return self.tab.locator("#results [role=option] small").all_inner_texts()

    def shape(self, id_):
        return self.tab.locator(".shape").nth(self.shapes().index(id_))

    def shapes(self, selector=""):
        return self.tab.eval_on_selector_all(f".shape{selector}", "all => all.map(shape => shape.dataset.id)")

    def note(self, id_):
        return self.shape(id_).locator(".subtitle").text_content()

    def rows(self, name):
        return self.tab.evaluate(_ROWS, name)

    def listed(self, name):
        return {row["id"] for row in self.rows(name)}

    def text(self, selector):
        return self.tab.inner_text(selector)

    def focused(self):
        return self.tab.evaluate("document.activeElement.dataset.id")

    def flaws(self):
        return self.tab.evaluate(_FLAWS)
