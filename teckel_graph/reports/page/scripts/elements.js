// Small helpers. Users' text enters the document only as text nodes and attribute values.

const byId = (id) => document.getElementById(id);

/** An element. Attributes that start with `on` are listeners, and empty children are left out. */
function element(name, attributes, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) made.addEventListener(key.slice(2), value);
    else if (value !== undefined) made.setAttribute(key, value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

const numeral = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (items) => [...new Set(items)];
const lower = (text) => text.toLowerCase();

/** The value of a key in a map, which `make` supplies the first time. */
function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

/** All that `next` leads to from `starts`, nearest first, each with its fewest hops. */
function reach(starts, next) {
  const depths = new Map(starts.map((start) => [start, 0]));
  for (const [item, depth] of depths) {
    for (const other of next(item)) if (!depths.has(other)) depths.set(other, depth + 1);
  }
  return depths;
}
