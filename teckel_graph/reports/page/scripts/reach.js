// What the edges lead to from a selection. Python has resolved them, so no rule of lineage is applied here.

const SIDES = ["upstream", "downstream"];

/** The nodes on one side of a node or a pipeline, each with its distance. Those of the start have the distance 0. */
function nodesOnSide(graph, thing, side) {
  const starts = thing.type === "pipeline" ? graph.among(thing[`${side}Starts`]) : [thing];
  return reach(starts, (node) => (side === "upstream" ? node.reads : node.readers));
}

/** A name that no file has is traced as one of the node's other columns. */
function tracedColumns(node, name) {
  const named = columnsCalled(node, name);
  return named.length ? named : columnsCalled(node, OTHER_COLUMNS);
}

/**
 * The columns and nodes on one side of some columns of a node. For each, it says whether values flow there or it
 * only steers, and whether that is certain.
 */
function columnsOnSide(node, starts, side, valuesOnly = false) {
  const barred = valuesOnly ? STEERS : 0;
  // The joins and filters upstream decide which rows there are, so the assets that make the columns are starts too.
  const makers = isTable(node) ? starts.flatMap((start) => start.sources.map(({ source }) => source.node)) : [node];
  const feeding = side === "upstream" && reach(makers, (each) => each.reads);
  const walk = (without) => {
    if (side === "downstream") return reach(starts, (each) => usersOf(each, without | barred));
    const all = (without | barred) & STEERS ? starts : [...starts, ...makers];
    return reach(all, (each) => sourcesOf(each, without | barred, feeding));
  };
  const [flowing, surelyFlowing, surelyTouched] = [STEERS, STEERS | UNCERTAIN, UNCERTAIN].map(walk);
  const touches = new Map();
  for (const each of walk(0).keys()) {
    const flows = flowing.has(each);
    touches.set(each, { flows, certain: (flows ? surelyFlowing : surelyTouched).has(each) });
  }
  return touches;
}

function usersOf(each, barred) {
  return each.users.filter(({ flags }) => !(flags & (barred | ONLY_UPSTREAM))).map(({ user }) => user);
}

/** A column is the same one in every step that it passes, so all such steps among the `feeding` ones count. */
function sourcesOf(each, barred, feeding) {
  const sources = each.sources.filter(({ flags }) => !(flags & (barred | ONLY_DOWNSTREAM)));
  const passes = each.users.filter(({ flags, user }) => flags & PASSES && feeding.has(user.node));
  return [...sources.map(({ source }) => source), ...passes.map(({ user }) => user)];
}

/** What belongs to the answer. Upstream, the walk passes every node, but only the columns that it finds count. */
function touchedOn(touches, side) {
  return [...touches.keys()].filter((each) => !each.isGroup && (side === "downstream" || !isNode(each)));
}

/** The touches of each node, summed up. */
function touchesByNode(touches, side) {
  const byNode = new Map();
  for (const [node, own] of grouped(touchedOn(touches, side), (each) => each.node)) {
    const flowing = own.filter((each) => touches.get(each).flows);
    const deciding = flowing.length && !isStep(node) ? flowing : own;
    byNode.set(node, { steered: !flowing.length, certain: deciding.some((each) => touches.get(each).certain) });
  }
  return byNode;
}

/** The formulas from which a column's values come, nearest first. `within` limits the steps that are looked at. */
function formulasOf(columns, within = () => true) {
  const valueSources = (column) => column.sources
    .filter(({ flags, source }) => !(flags & (STEERS | ONLY_DOWNSTREAM)) && within(source.node))
    .map(({ source }) => source);
  return [...reach(columns, valueSources).keys()].filter((column) => column.expression);
}
