// Places a scene, left to right. Dagre lays out each unfolded pipeline by itself, and then the units, which is
// many times as quick as one nested layout. Links bend only in the gaps between columns, so none crosses a shape.

const SPACING = {
  inner: { ranksep: 30, nodesep: 16, edgesep: 8 },
  outer: { ranksep: 70, nodesep: 22, edgesep: 8 },
};
const FRAME = { padding: 16, loop: 9 };

/** Dagre's layout of things with these sizes: the box of each, and for each pair the lane that joins their columns. */
function arrange(sizes, pairs, spacing) {
  const keys = new Map([...sizes.keys()].map((thing, index) => [thing, `n${index}`]));
  const graph = new dagreD3.graphlib.Graph().setGraph({ rankdir: "LR", ...spacing });
  for (const [thing, size] of sizes) graph.setNode(keys.get(thing), { ...size });
  for (const [from, to, weight = 1] of pairs) graph.setEdge(keys.get(from), keys.get(to), { weight });
  if (sizes.size) dagreD3.dagre.layout(graph);

  const centres = new Map([...keys].map(([thing, key]) => [thing, graph.node(key)]));
  const widths = new Map();
  for (const { x, width } of centres.values()) {
    widths.set(Math.round(x), Math.max(widths.get(Math.round(x)) ?? 0, width));
  }
  const columnAt = (x) => [x - widths.get(Math.round(x)) / 2, x + widths.get(Math.round(x)) / 2];
  const boxes = new Map();
  for (const [thing, { x, y, width, height }] of centres) {
    boxes.set(thing, { x: x - width / 2, y: y - height / 2, width, height, column: columnAt(x) });
  }
  const lane = (from, to) => {
    const edge = graph.edge(keys.get(from), keys.get(to)) ?? graph.edge(keys.get(to), keys.get(from));
    const crossings = edge.points.slice(1, -1).filter(({ x }) => widths.has(Math.round(x)));
    return crossings.sort((a, b) => a.x - b.x).flatMap(({ x, y }) => columnAt(x).map((side) => ({ x: side, y })));
  };
  return { boxes, lane };
}

const middleOf = (box) => box.y + box.height / 2;

/** From the right side of one box to the left side of another. A link against the flow loops over both. */
function route({ boxes, lane }, from, to, startY, endY) {
  const [a, b] = [boxes.get(from), boxes.get(to)];
  const start = { x: a.x + a.width, y: startY ?? middleOf(a) };
  const end = { x: b.x, y: endY ?? middleOf(b) };
  if (a.x < b.x) return [start, { ...start, x: a.column[1] }, ...lane(from, to), { ...end, x: b.column[0] }, end];
  const [right, left] = [start.x + FRAME.loop, end.x - FRAME.loop - 4];
  const [overA, overB] = [a.y - FRAME.loop, b.y - FRAME.loop];
  const leaving = [start, { ...start, x: right }, { x: right, y: overA }, { x: a.column[0], y: overA }];
  const arriving = [{ x: b.column[1], y: overB }, { x: left, y: overB }, { ...end, x: left }, end];
  return [...leaving, ...lane(from, to).reverse(), ...arriving];
}

/** The inside of an unfolded pipeline, with the ways from its left side to a node, and from a node to its right. */
function interior(pipeline, members, links) {
  const [entrance, exit] = [{}, {}];
  const inside = new Set(members);
  const pairs = links.filter(({ from, to }) => inside.has(from) && inside.has(to)).map(({ from, to }) => {
    // A table that the pipeline both writes and reads stands at its end.
    const isFeedback = from.type === "dataset" && from.reads.length > 0;
    return isFeedback ? [to, from, 2] : [from, to, 2];
  });
  const [fed, feeding] = [new Set(pairs.map((pair) => pair[1])), new Set(pairs.map((pair) => pair[0]))];
  const isOutside = (other) => other.unit !== pipeline || other === pipeline;
  for (const node of members) {
    if (!fed.has(node) || node.reads.some(isOutside)) pairs.push([entrance, node]);
    if (!feeding.has(node) || [...node.readers, ...node.consumers].some(isOutside)) pairs.push([node, exit]);
  }
  const sizes = new Map(members.map((node) => [node, { width: widthOf(node), height: SHAPE.height }]));
  for (const door of [entrance, exit]) sizes.set(door, { width: 0, height: 0 });
  const plan = arrange(sizes, pairs, SPACING.inner);

  const boxes = members.map((node) => plan.boxes.get(node));
  const levels = [
    ...boxes.flatMap((box) => [box.y, box.y + box.height]),
    ...pairs.flatMap(([from, to]) => plan.lane(from, to).map(({ y }) => y)),
  ];
  const [left, top] = [d3.min(boxes, (box) => box.x) - FRAME.padding, d3.min(levels) - SHAPE.height - FRAME.loop];
  const right = Math.max(d3.max(boxes, (box) => box.x + box.width) + FRAME.padding, left + widthOf(pipeline));
  return {
    plan,
    origin: { x: left, y: top },
    size: { width: right - left, height: d3.max(levels) + FRAME.padding - top },
    wayIn: (node) => route(plan, entrance, node).slice(2),
    wayOut: (node) => route(plan, node, exit).slice(0, -2),
  };
}

const interiors = new Map();

/** A box for each shape, a frame for each unfolded pipeline, and the points of each link. */
function layOut({ units, links }) {
  const insides = new Map();
  for (const [unit, members] of units) {
    if (!members.length) continue;
    const isWhole = members === unit.members;
    const make = () => interior(unit, members, links);
    insides.set(unit, isWhole ? entry(interiors, unit, make) : make());
  }
  const sizeOf = (unit) => insides.get(unit)?.size ?? { width: widthOf(unit), height: SHAPE.height };
  const between = links.filter(({ from, to }) => from.unit !== to.unit).map(({ from, to }) => [from.unit, to.unit]);
  const plan = arrange(new Map([...units.keys()].map((unit) => [unit, sizeOf(unit)])), between, SPACING.outer);

  const placed = (unit, point) => {
    const [{ x, y }, { origin }] = [plan.boxes.get(unit), insides.get(unit)];
    return { ...point, x: point.x + x - origin.x, y: point.y + y - origin.y };
  };
  const boxes = new Map();
  for (const [unit, members] of units) {
    boxes.set(unit, { ...plan.boxes.get(unit), height: SHAPE.height });
    for (const node of members) boxes.set(node, placed(unit, insides.get(unit).plan.boxes.get(node)));
  }
  const pointsOf = ({ from, to }) => {
    const within = ({ unit }, way) => way(insides.get(unit)).map((point) => placed(unit, point));
    if (from.unit === to.unit) return within(from, (inside) => route(inside.plan, from, to));
    const leaving = from === from.unit ? NONE : within(from, (inside) => inside.wayOut(from));
    const arriving = to === to.unit ? NONE : within(to, (inside) => inside.wayIn(to));
    const [startY, endY] = [leaving.at(-1)?.y ?? middleOf(boxes.get(from)), arriving[0]?.y ?? middleOf(boxes.get(to))];
    return [...leaving, ...route(plan, from.unit, to.unit, startY, endY), ...arriving];
  };
  return {
    boxes,
    frames: [...insides.keys()].map((unit) => plan.boxes.get(unit)),
    links: links.map((link) => ({ ...link, points: pointsOf(link) })),
  };
}
