// Chooses what is drawn: all of a small estate, and of a large one the part around the choice.

const WHOLE = { units: 40, links: 70 }; // an estate within these is drawn whole
const PART = { units: 24, links: 36, fan: 5 }; // `fan` is how many neighbours a unit brings along at a time
const MOST_MEMBERS = 60;

const degree = (unit) => unit.before.size + unit.after.size;
const isSmall = estate.units.length <= WHOLE.units && d3.sum(estate.units, (unit) => unit.after.size) <= WHOLE.links;

/** `units` maps each drawn unit to its drawn nodes, which are none if it is folded. `wanted` all belong there. */
function sceneOf({ thing, tag, open, room }, marks) {
  const lit = marks && new Set([thing, ...marks.keys()].filter(Boolean).map((each) => each.unit));
  const wanted = isSmall || !lit ? new Set(estate.units) : lit;
  const isOrigin = (unit) => unit.members.some((node) => marks.get(node)?.tone === "enters");
  const rank = (unit) => (tag ? unit.after.size + 1e6 * isOrigin(unit) : degree(unit));
  const seeds = thing ? [thing.unit] : [];
  const drawn = isSmall ? wanted : grow([...seeds, ...[...wanted].sort((a, b) => rank(b) - rank(a))], wanted, room);
  const units = new Map();
  // In the estate's order, so that the same units are always laid out alike.
  for (const unit of estate.units.filter((unit) => drawn.has(unit))) {
    units.set(unit, open.has(unit) ? nearestMembers(unit, thing, marks, MOST_MEMBERS * room) : NONE);
  }
  return { units, wanted, seed: isSmall ? null : [...drawn][0], links: linksAmong(units, marks) };
}

/** Spreads from each seed in turn, a few neighbours at a time so that a much-read table cannot fill the picture. */
function grow(seeds, wanted, room) {
  const drawn = new Set();
  let links = 0;
  const isFull = () => drawn.size >= PART.units * room || links >= PART.links * room;
  const add = (unit) => {
    links += [...unit.before, ...unit.after].filter((other) => drawn.has(other)).length;
    drawn.add(unit);
  };
  for (const seed of seeds) {
    if (isFull()) break;
    if (drawn.has(seed)) continue;
    add(seed);
    const queue = [[seed, "before"], [seed, "after"]];
    for (const [unit, side] of queue) {
      const waiting = [...unit[side]].filter((other) => wanted.has(other) && !drawn.has(other));
      for (const other of waiting.slice(0, unit === seed ? 2 * PART.fan : PART.fan)) {
        if (isFull()) return drawn;
        add(other);
        queue.push([other, side]);
      }
      if (waiting.some((other) => !drawn.has(other))) queue.push([unit, side]);
    }
  }
  return drawn;
}

function nearestMembers(pipeline, thing, marks, most) {
  if (pipeline.members.length <= most) return pipeline.members;
  const start = [thing, ...(marks?.keys() ?? NONE), ...pipeline.members].find((n) => n?.unit === pipeline && n.reads);
  const near = reach([start], (node) => neighbours(node).filter((other) => other.unit === pipeline));
  return distinct([...near.keys(), ...pipeline.members]).slice(0, most);
}

/** One link for each pair of shapes that data flows between. A node that is not drawn is stood for by its unit. */
function linksAmong(units, marks) {
  const members = new Set([...units.values()].flat());
  const shapeOf = (thing) => (members.has(thing) ? thing : thing.unit);
  const links = new Map();
  for (const node of [...units.keys()].flatMap((unit) => unit.members)) {
    for (const next of [...node.readers, ...node.consumers].filter((next) => units.has(next.unit))) {
      const [from, to] = [shapeOf(node), shapeOf(next)];
      if (node.unit === next.unit && !(members.has(from) && members.has(to))) continue;
      const link = entry(entry(links, from, () => new Map()), to, () => ({ from, to, named: true }));
      link.named &&= next.type === "pipeline";
      link.tone ??= marks && toneBetween(marks.get(node), marks.get(next));
    }
  }
  return [...links.values()].flatMap((byEnd) => [...byEnd.values()]);
}

/** Says what a scene leaves out, or nothing if it is complete. */
function omissionsOf({ units, wanted }, { thing, tag }) {
  const pipelines = (among) => [...among].filter((unit) => unit.type === "pipeline").length;
  const [drawn, due, all] = [pipelines(units.keys()), pipelines(wanted), estate.pipelines.length];
  const shared = wanted.size - due - (units.size - drawn);
  const cut = [...units].filter(([unit, members]) => members.length && members.length < unit.members.length);
  const which = tag ? " that the tag touches" : thing ? " in this lineage" : "";
  const around = thing ? "the nearest" : tag ? "from where it enters" : "around the most connected";
  const sentences = [
    drawn < due && `Showing ${drawn} of the ${counted(due, "pipeline")}${which}, ${around}.`,
    shared > 0 && `Left out: ${counted(shared, "shared node")}.`,
    due < all && `Left out as unrelated: ${counted(all - due, "pipeline")}.`,
    ...cut.map(([unit, { length }]) => `${unit.name} shows ${length} of its ${numeral(unit.members.length)} nodes.`),
  ];
  return { text: sentences.filter(Boolean).join(" "), hasMore: units.size < wanted.size || cut.length > 0 };
}
