// Small helpers. Users' text enters the document only as text nodes and attribute values.

const NONE = Object.freeze([]);
const byId = (id) => document.getElementById(id);

/** An element. Attributes that start with `on` are listeners. Empty attributes and children are left out. */
function element(name, attributes, ...children) {
  return filled(document.createElement(name), attributes, children);
}

function svgElement(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

function filled(made, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else if (value !== undefined && value !== null) made.setAttribute(key, value);
  }
  setChildren(made, children);
  return made;
}

function setChildren(parent, children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

const classes = (...names) => names.filter(Boolean).join(" ");
const dotted = (...parts) => parts.filter(Boolean).join(" · ");
const numeral = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (items) => [...new Set(items)];
const lower = (text) => text.toLowerCase();

/** The value of a key in a map, which `make` supplies the first time. */
function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

/** A map from each key to the items that have it. */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** All that `next` leads to from `starts`, nearest first, each with its fewest hops. */
function reach(starts, next) {
  const depths = new Map(starts.map((start) => [start, 0]));
  for (const [item, depth] of depths) {
    for (const other of next(item)) if (!depths.has(other)) depths.set(other, depth + 1);
  }
  return depths;
}
