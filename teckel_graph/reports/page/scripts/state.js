// What the reader has chosen. It lives in the address, so that each view has a link and Back works.

const LARGEST_SIZE = 8; // Beyond it, a layout takes too long.

/**
 * `at` is the id that is selected, and `column` the name of its column that is traced. `about` is a node on that trace
 * whose details are shown. `open` has the pipelines whose steps are drawn, or is null if the page is to choose. `wide`
 * has the cards that show all of their columns. `size` is how many times the usual number of pipelines are drawn.
 */
function stateOf(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const value = (key) => given.get(key) || null;
  return {
    at: value("at"),
    column: value("at") && value("column"),
    about: value("column") && value("about"),
    tag: value("tag") && lower(value("tag")),
    when: value("when"),
    valuesOnly: given.has("values"),
    open: given.has("open") ? given.getAll("open").filter(Boolean) : null,
    wide: given.getAll("wide"),
    size: Math.min(Math.max(Math.trunc(Number(value("size"))) || 1, 1), LARGEST_SIZE),
  };
}

function hashOf({ at, column, about, tag, when, valuesOnly, open, wide, size }) {
  const values = { at, column, about, tag, when, values: valuesOnly && "only", size: size > 1 && size };
  const pairs = Object.entries(values).filter(([, value]) => value);
  if (open) pairs.push(...(open.length ? open : [""]).map((id) => ["open", id]));
  pairs.push(...wide.map((id) => ["wide", id]));
  return `#${new URLSearchParams(pairs).toString().replace(/%2F/g, "/").replace(/%3A/g, ":") || "map"}`;
}

let state = stateOf(location.hash);

const linkTo = (changes) => hashOf({ ...state, ...changes });

function go(changes) {
  location.hash = linkTo(changes);
}

/** The changes that select a node or a pipeline, or trace one column of a node. With no id, they select nothing. */
const selecting = (id, column = null) => ({ at: id, column, about: null, open: null, wide: NONE, size: 1 });
const choosingTag = (tag) => ({ ...selecting(null), tag: tag && lower(tag) });

/** The changes for a click on a node. During a column's trace, it shows that node's details and keeps the trace. */
function pointingAt(id) {
  if (!state.column) return selecting(id);
  return { about: id === state.at ? null : id };
}

const toggled = (ids, id) => (ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
