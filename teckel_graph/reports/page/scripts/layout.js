// Places the cards from left to right with dagre. Lines bend only in the gaps between layers, so none crosses a card.

const SPACING = { ranksep: 56, nodesep: 20, edgesep: 26 };
const FRAME = { side: 12, top: 28 };
const LANE = { width: 22, gap: 5 };
const LOOP = 10;
const MOST_STRETCH = 110;

/**
 * Gives each card its `box`, and each line its `points`. A card must have its `size`, and the `heights` at which its
 * rows lie. `widthInSight` says how wide a picture of some height may be. Returns the box of each open pipeline.
 */
function layOut({ cards, lines }, widthInSight) {
  const keys = new Map(cards.map((card, index) => [card, `card${index}`]));
  const frames = grouped(cards.filter((card) => card.frame), (card) => card.frame);
  const plan = new dagreD3.graphlib.Graph({ compound: true }).setGraph({ rankdir: "LR", ...SPACING });
  for (const [card, key] of keys) plan.setNode(key, { ...card.size });
  [...frames.values()].forEach((members, index) => {
    plan.setNode(`frame${index}`, {});
    for (const card of members) plan.setParent(keys.get(card), `frame${index}`);
  });
  const bundles = grouped(lines, ({ from, to }) => `${keys.get(from.card)} ${keys.get(to.card)}`);
  for (const [{ from, to }] of bundles.values()) {
    if (from.card !== to.card) plan.setEdge(keys.get(from.card), keys.get(to.card), {});
  }
  if (cards.length) dagreD3.dagre.layout(plan);

  const { width, height } = plan.graph();
  const layers = placeCards(cards, (card) => plan.node(keys.get(card)), widthInSight(height) - width);
  for (const bundle of bundles.values()) {
    const [{ from, to }] = bundle;
    const way = plan.edge(keys.get(from.card), keys.get(to.card))?.points.slice(1, -1) ?? NONE;
    const crossings = way.filter(({ x }) => layers.has(Math.round(x)));
    routeBundle(bundle, crossings.map(({ x, y }) => ({ ...layers.get(Math.round(x)), y })));
  }
  return new Map([...frames].map(([id, members]) => [id, frameAround(members.map((card) => card.box))]));
}

/**
 * The cards of a layer all get the width of its widest. Where the screen has `spare` width, the layers move apart, so
 * that lines are less steep. Returns the sides of each layer, by its middle in dagre's plan.
 */
function placeCards(cards, centreOf, spare) {
  const byMiddle = [...grouped(cards, (card) => Math.round(centreOf(card).x))].sort(([a], [b]) => a - b);
  const stretch = Math.min(Math.max(spare / byMiddle.length, 0), MOST_STRETCH);
  const layers = new Map();
  byMiddle.forEach(([middle, members], index) => {
    const width = d3.max(members, (card) => card.size.width);
    const left = Math.round(middle - width / 2 + index * stretch);
    layers.set(middle, { left, right: left + width });
    for (const card of members) {
      const { height } = card.size;
      card.box = { x: left, y: Math.round(centreOf(card).y - height / 2), width, height };
    }
  });
  return layers;
}

/** The lines between two cards run side by side in the `lanes`, which lead past the layers between them. */
function routeBundle(bundle, lanes) {
  const heightOf = ({ card, key }) => card.box.y + card.heights.get(key);
  // Lines from one row share a track, and part only before their card.
  const tracks = distinct(bundle.map(({ from }) => heightOf(from))).sort((a, b) => a - b);
  const gap = Math.min(LANE.gap, LANE.width / tracks.length);
  for (const line of bundle) {
    const [source, target] = [line.from.card.box, line.to.card.box];
    const start = { x: source.x + source.width, y: heightOf(line.from) };
    const end = { x: target.x, y: heightOf(line.to) };
    const shift = (tracks.indexOf(start.y) - (tracks.length - 1) / 2) * gap;
    const sides = start.x < end.x ? ["left", "right"] : ["right", "left"];
    const passing = lanes.flatMap((lane) => sides.map((side) => ({ x: lane[side], y: lane.y + shift })));
    line.points = start.x < end.x ? [start, ...passing, end] : loopBack(source, start, passing, target, end);
  }
}

/** A line against the flow loops over both of its cards. */
function loopBack(source, start, passing, target, end) {
  const [right, left] = [start.x + LOOP, end.x - LOOP];
  const [overSource, overTarget] = [source.y - LOOP / 2, target.y - LOOP / 2];
  const leaving = [start, { x: right, y: start.y }, { x: right, y: overSource }, { x: source.x, y: overSource }];
  const arriving = [{ x: left, y: overTarget }, { x: left, y: end.y }, end];
  if (source === target) return [...leaving, ...arriving];
  return [...leaving, ...passing, { x: target.x + target.width, y: overTarget }, ...arriving];
}

function boxAround(boxes) {
  const [x, y] = [d3.min(boxes, (box) => box.x), d3.min(boxes, (box) => box.y)];
  const [right, bottom] = [d3.max(boxes, (box) => box.x + box.width), d3.max(boxes, (box) => box.y + box.height)];
  return { x, y, width: right - x, height: bottom - y };
}

function frameAround(boxes) {
  const { x, y, width, height } = boxAround(boxes);
  const { side, top } = FRAME;
  return { x: x - side, y: y - top, width: width + 2 * side, height: height + top + side };
}
