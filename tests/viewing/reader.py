"""The lineage page as a reader sees it."""

from urllib.parse import urlencode

# Every row of the lists whose names start so.
ROWS = """name => [...document.querySelectorAll("[data-list]")].flatMap(list => {
  if (!list.dataset.list.startsWith(name)) return [];
  const more = list.querySelector(":scope > button");
  while (!more.hidden) more.click();
  return [...list.querySelectorAll("li")].map(row => ({...row.dataset}));
})"""
IS_SETTLED = """() => {
  const main = document.querySelector("main[aria-busy=false]");
  return main !== null && main.dataset.shows === location.hash;
}"""
_SETTLE = f"""() => new Promise(done => {{
  const poll = () => ({IS_SETTLED})() ? done() : setTimeout(poll, 5);
  poll();
}})"""
_LINES = """() => [...document.querySelectorAll(".line")].map(({dataset}) =>
  [dataset.from, dataset.fromColumn ?? null, dataset.to, dataset.toColumn ?? null])"""
# Cards that overlap, lines that pass through a card, and lines that miss the row at either of their ends.
FLAWS = """() => {
  const cards = [...document.querySelectorAll(".card")].map(card => {
    const [left, top] = [card.offsetLeft, card.offsetTop];
    return {card, id: card.dataset.id, left, top, right: left + card.offsetWidth, bottom: top + card.offsetHeight};
  });
  const meets = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const flaws = cards.flatMap(a => cards.filter(b => a !== b && meets(a, b)).map(b => `${a.id} overlaps ${b.id}`));
  for (const line of document.querySelectorAll(".line")) {
    const path = line.firstChild.getAttribute("d");
    const points = [...path.matchAll(/([^ MC]+),([^ MC]+)(?=C|$)/g)].map(([, x, y]) => [+x, +y]);
    if (points.flat().some(Number.isNaN)) flaws.push("a line has no place");
    points.slice(1).forEach(([x, y], index) => {
      const [xs, ys] = [[x, points[index][0]], [y, points[index][1]]];
      const box = {left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys)};
      flaws.push(...cards.filter(card => meets(box, card)).map(card => `a line crosses ${card.id}`));
    });
    const {from, fromColumn, to, toColumn} = line.dataset;
    for (const [id, column, [, y]] of [[from, fromColumn, points[0]], [to, toColumn, points.at(-1)]]) {
      const {card, top} = cards.find(each => each.id === id);
      const row = [...card.querySelectorAll(".row")].find(each => each.dataset.column === column) ?? card.firstChild;
      if (Math.abs(top + row.offsetTop + row.offsetHeight / 2 - y) > 3) flaws.push(`a line misses ${id} ${column}`);
    }
  }
  return flaws;
}"""
_OUT_OF_SIGHT = """() => {
  const screen = document.getElementById("canvas").getBoundingClientRect();
  return [...document.querySelectorAll(".card")].filter(card => {
    const box = card.getBoundingClientRect();
    return box.left < screen.left || box.right > screen.right || box.top < screen.top || box.bottom > screen.bottom;
  }).map(card => card.dataset.id);
}"""


def fragment(**choices):
    return "#" + (urlencode({key: value for key, value in choices.items() if value is not None}, doseq=True) or "map")


class Reader:
    """Someone with a lineage page open. `faults` collects its console's complaints, and requests to anywhere else."""

    def __init__(self, context, address, start="") -> None:
        self.tab, self.faults, self.requests = context.new_page(), [], []
        self.tab.on("console", lambda message: self.faults.append(message.text))
        self.tab.on("pageerror", lambda error: self.faults.append(error.stack))
        self.tab.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        self.tab.on("request", lambda sent: self._note(sent.url, address))
        self.tab.goto(address + start)
        self.settle()

    def _note(self, url, address):
        (self.requests if url.startswith(address) else self.faults).append(url)

    def settle(self):
        """Waits until the page shows what its address says."""
        self.tab.evaluate(_SETTLE)

    def follow(self, **choices):
        self.tab.evaluate(f"hash => {{ location.hash = hash; return ({_SETTLE})(); }}", fragment(**choices))

    def click(self, target):
        (self.tab.locator(target).first if isinstance(target, str) else target).click()
        self.settle()

    def press(self, key):
        self.tab.keyboard.press(key)
        self.settle()

    def search(self, text):
        """What the search box offers, as the second line of each match."""
        self.tab.fill("#search", text)
        self.tab.wait_for_selector("#results[aria-busy=false]", state="attached")
        return self.tab.locator("#results [role=option] small").all_inner_texts()

    def cards(self, selector=""):
        return self.tab.eval_on_selector_all(f".card{selector}", "all => all.map(card => card.dataset.id)")

    def card(self, id_):
        return self.tab.locator(".card").nth(self.cards().index(id_))

    def columns(self, id_):
        return self.card(id_).locator(".row").evaluate_all("all => all.map(row => row.dataset.column)")

    def lines(self):
        """Each line as its card and column, and the card and column that it leads to. A title has the column None."""
        return set(map(tuple, self.tab.evaluate(_LINES)))

    def rows(self, name):
        return self.tab.evaluate(ROWS, name)

    def listed(self, name):
        return {row["id"] for row in self.rows(name)}

    def text(self, selector):
        return self.tab.text_content(selector)

    def focused(self):
        return self.tab.evaluate("document.activeElement.closest('.card')?.dataset.id")

    def flaws(self):
        return self.tab.evaluate(FLAWS)

    def out_of_sight(self):
        return self.tab.evaluate(_OUT_OF_SIGHT)

    def scale(self):
        return self.tab.evaluate("new DOMMatrix(document.getElementById('scene').style.transform).a")
