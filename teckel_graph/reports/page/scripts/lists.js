// The parts that the panel is made of: links, lists that grow on request, and their rows.

const LISTED = { atFirst: 12, more: 200 };

const link = (changes, text, attributes = {}) => element("a", { href: linkTo(changes), ...attributes }, text);
const chips = (tags) => tags.map((tag) => link(choosingTag(tag), tag, { class: "chip" }));
const warning = (text) => element("p", { class: "warning" }, text);
const aside = (...parts) => element("small", {}, dotted(...parts));

/** A titled list, of which only the start is built until the reader asks for more. An empty one is left out. */
function section(name, title, items, rowOf, isOpen = true) {
  if (!items.length) return null;
  const list = element("ul", {});
  const extend = () => {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + (shown ? LISTED.more : LISTED.atFirst)).map(rowOf));
    more.hidden = list.children.length === items.length;
    more.textContent = `Show more (${numeral(items.length - list.children.length)} left)`;
  };
  const more = element("button", { onclick: extend });
  extend();
  const summary = element("summary", {}, title, element("span", { class: "count" }, numeral(items.length)));
  return element("details", { "data-list": name, open: isOpen ? "" : null }, summary, list, more);
}

/** The row of a node or a pipeline. `data` goes into its attributes. */
function thingRow(thing, changes, notes, data = {}, columns = null) {
  const row = element(
    "li",
    { class: "listed" },
    element("span", { class: `icon ${thing.type}` }),
    link(changes, captionOf(thing).title, { title: thing.id }),
    columns && element("span", { class: "columns" }, columns),
    aside(...notes),
  );
  for (const [key, value] of Object.entries({ id: thing.id, ...data })) row.dataset[key] = value ?? "";
  return row;
}

/** Where a row of an answer is: a table's location, or the pipelines that declare any other node. */
function whereOf(row, graph) {
  if (isTable(row)) return captionOf(row).subtitle;
  return row.pipelines.length > 0 && `in ${row.pipelines.slice(0, 2).map((id) => pipelineName(graph, id)).join(", ")}`;
}

function checkSection(name, title, checks, graph) {
  const rowOf = (check) => {
    const tested = graph.things.get(check.asset)?.name ?? check.asset;
    return element(
      "li",
      { class: "listed", "data-id": check.id },
      element("span", { class: "checked" }, "✓"),
      element("b", {}, check.name),
      element("small", {}, "on ", link(selecting(check.asset), tested), ` · ${dotted(check.severity, check.suite)}`),
    );
  };
  return section(name, title, checks, rowOf);
}

function gapSection(gaps, isOpen) {
  const made = section("gaps", "Why this may be incomplete", gaps, (gap) => element("li", {}, gap.message), isOpen);
  made?.classList.add("warning");
  return made;
}

/** How far the panel is scrolled, and how far each list is open and extended. */
function placeInPanel() {
  const lists = [...byId("panel").querySelectorAll("[data-list]")];
  const placeIn = (list) => [list.dataset.list, { isOpen: list.open, rows: list.querySelector("ul").children.length }];
  return { scroll: byId("side").scrollTop, lists: new Map(lists.map(placeIn)) };
}

function returnToPlace(place) {
  for (const list of byId("panel").querySelectorAll("[data-list]")) {
    const { isOpen = list.open, rows = 0 } = place?.lists.get(list.dataset.list) ?? {};
    const more = list.querySelector(":scope > button");
    list.open = isOpen;
    while (!more.hidden && list.querySelector("ul").children.length < rows) more.click();
  }
  byId("side").scrollTop = place?.scroll ?? 0;
}
