// Says what a view is about: which nodes belong in its picture, and which of their rows and edges are lit.
//
// `marks` maps each such node to its `tone`, which is a class of the style sheet, and perhaps its lit `rows`.
// `toneOf` gives the tone of an edge, or null if the picture leaves it out.

function focusOf(view) {
  if (view.column) return columnFocus(view);
  if (view.thing) return lineageFocus(view);
  return state.tag ? tagFocus(view, state.tag) : mapFocus(view);
}

/** The nodes of the drawn pipelines, with their tables and what they read by URN. */
function drawableNodes({ graph, drawn, thing }) {
  const members = graph.among(drawn).flatMap((pipeline) => pipeline.members);
  const steps = members.filter((node) => !isTable(node));
  const around = steps.flatMap((node) => [...node.reads, ...node.readers.filter(isTable)]);
  return new Set([...(thing?.node ? [thing] : NONE), ...members, ...around]);
}

/** Whether an edge is one of a column's values, or joins two nodes. */
function isPlain({ source, user, flags }) {
  return isNode(user) ? isNode(source) : !(flags & (STEERS | ONLY_DOWNSTREAM));
}

function mapFocus(view) {
  const marks = new Map([...drawableNodes(view)].map((node) => [node, {}]));
  return { marks, toneOf: (edge) => (isPlain(edge) && marks.has(edge.source.node) ? "plain" : null) };
}

function tagFocus(view, tag) {
  const marks = new Map();
  for (const node of drawableNodes(view)) {
    const rows = new Set(rowsOf(node).filter((row) => hasTag(row, tag)).map((row) => row.key));
    if (roleOf(node, tag)) marks.set(node, { rows });
  }
  const toneOf = ({ source, user, flags }) => {
    if (!marks.has(source.node) || !marks.has(user.node) || roleOf(source.node, tag) === "removed") return null;
    if (isNode(source)) return "tagged";
    return !(flags & STEERS) && hasTag(source, tag) && (isNode(user) || hasTag(user, tag)) ? "tagged" : null;
  };
  return { marks, toneOf };
}

function lineageFocus(view) {
  const { graph, thing } = view;
  const sides = SIDES.map((side) => nodesOnSide(graph, thing, side));
  const [upstream, downstream] = sides;
  const beside = exposuresBeside(thing);
  const marks = new Map();
  for (const node of drawableNodes(view)) {
    if (sides.some((side) => side.get(node) === 0)) marks.set(node, { tone: "chosen" });
    else if (upstream.has(node)) marks.set(node, { tone: downstream.has(node) ? "both" : "upstream" });
    else if (downstream.has(node) || beside.includes(node)) marks.set(node, { tone: "downstream" });
  }
  const toneOf = (edge) => {
    const ends = [edge.source.node, edge.user.node];
    if (!isPlain(edge) || !ends.every((node) => marks.has(node))) return null;
    if (ends.every((node) => downstream.has(node)) || beside.includes(edge.user)) return "downstream";
    return ends.every((node) => upstream.has(node)) ? "upstream" : null;
  };
  return { marks, toneOf };
}

function columnFocus(view) {
  const { graph, thing, column } = view;
  const starts = tracedColumns(thing, column);
  const drawable = drawableNodes(view);
  const marks = new Map();
  const lit = {};
  const valuesOnly = { upstream: state.valuesOnly || view.undrawnSteering > 0, downstream: state.valuesOnly };
  for (const side of SIDES) {
    const touches = columnsOnSide(thing, starts, side, valuesOnly[side]);
    lit[side] = withTableRows(touches);
    for (const [node, touch] of touchesByNode(touches, side)) {
      if (drawable.has(node)) marks.set(node, merged(marks.get(node), markOfTouch(node, touch, touches, side)));
    }
  }
  const beside = exposuresBeside(thing).filter((exposure) => drawable.has(exposure));
  const written = new Set(starts.flatMap((start) => start.sources.map(({ source }) => source)));
  const isBeside = ({ source, user }) => written.has(source) && beside.includes(user);
  for (const exposure of beside.filter((each) => each.sources.some(isBeside))) {
    marks.set(exposure, { tone: "downstream", rows: new Set() });
  }
  marks.set(thing, { ...marks.get(thing), tone: "chosen", steered: false, uncertain: false });

  const toneOf = (edge) => {
    const isFollowed = (side) => !(valuesOnly[side] && edge.flags & STEERS);
    const joins = (side) => isFollowed(side) && lit[side].has(edge.source) && lit[side].has(edge.user);
    if (isBeside(edge) || (joins("downstream") && !(edge.flags & ONLY_UPSTREAM))) return "downstream";
    return joins("upstream") && !(edge.flags & ONLY_DOWNSTREAM) ? "upstream" : null;
  };
  return { marks, toneOf, starts: new Set(starts.map((start) => start.key)) };
}

/** A table has each column as it is written and as it is read. In the picture they are one row, so both are lit. */
function withTableRows(touches) {
  const lit = new Set(touches.keys());
  for (const [table, own] of grouped([...lit].filter((each) => isTable(each.node)), (each) => each.node)) {
    const keys = new Set(own.map((each) => each.key));
    for (const column of table.columns) if (keys.has(column.key)) lit.add(column);
  }
  return lit;
}

function markOfTouch(node, { steered, certain }, touches, side) {
  const columns = node.columns.filter((column) => column.name && touches.has(column));
  const keys = (own) => new Set(own.map((column) => column.key));
  const flowing = keys(columns.filter((column) => touches.get(column).flows));
  return { tone: side, steered, uncertain: !certain, rows: keys(columns), flowing };
}

/** The mark of a node that is both upstream and downstream. */
function merged(first, second) {
  if (!first) return second;
  return {
    tone: "both",
    steered: first.steered && second.steered,
    uncertain: first.uncertain && second.uncertain,
    rows: new Set([...first.rows, ...second.rows]),
    flowing: new Set([...first.flowing, ...second.flowing]),
  };
}
