// Gathers what a state needs from the source: the answer for the lists, and the part of the graph for the picture.
//
// Every view has its `graph`, the ids of the pipelines that are `drawn`, how many are `due`, and its `gaps`. A view of
// the past has the `stamp` of its revision.

const MOST_CHANGED_NODES = 100;
const MOST_STEERING_TABLES = 3;
let lastAnswer = {};

function viewOf(source) {
  if (state.at) return lineageView(source);
  return state.tag ? tagView(source) : mapView(source);
}

/** Asks again only if the question is another, so that unfolding a pipeline does not repeat a wide impact. */
async function answerTo(question, ask) {
  const key = JSON.stringify([...question, state.when]);
  if (lastAnswer.key !== key) lastAnswer = { key, value: await ask() };
  return lastAnswer.value;
}

async function mapView(source) {
  const { pipelines, counts, gaps, at } = await answerTo([], () => source.overview());
  const outlines = new Map(pipelines.map((pipeline) => [pipeline.id, pipeline]));
  // One pipeline with dozens of inputs would be the whole picture, so those come last.
  const light = pipelines.filter(({ ends, tablesOnly }) => !tablesOnly && ends <= WEIGHT.light * state.size);
  const connected = connectedFirst(light.map(({ id }) => id), (id) => outlines.get(id).reads);
  const order = distinct([...connected, ...outlines.keys()]);
  const drawn = asManyAsFit(order, (id) => outlines.get(id).ends, state.size);
  return { graph: await source.graph(drawn), drawn, due: counts.pipelines, gaps, stamp: at, pipelines, counts };
}

async function tagView(source) {
  const { rows, reads, gaps, at } = await answerTo([state.tag], () => source.tagged(state.tag));
  const steps = rows.filter((row) => !isTable(row));
  const weights = weightsOf([...steps.filter((row) => row.role === "declared"), ...steps]);
  const order = connectedFirst([...weights.keys()], (id) => reads[id] ?? NONE);
  const drawn = asManyAsFit(order, (id) => weights.get(id), state.size);
  return { graph: await source.graph(drawn), drawn, due: order.length, gaps, stamp: at, tagged: rows };
}

async function lineageView(source) {
  const { at, column: asked, about, size, valuesOnly } = state;
  const impacts = () => Promise.all(SIDES.map((side) => source.impact(at, asked, side, valuesOnly)));
  const [upstream, downstream] = await answerTo([at, asked, valuesOnly], impacts);
  const { target, column } = downstream;

  // Every join and filter upstream steers a column. If they are many, they would bury the way of its values.
  const steeringTables = upstream.nodes.filter((row) => row.steered && isTable(row)).length;
  const undrawnSteering = size === 1 && steeringTables > MOST_STEERING_TABLES ? steeringTables : 0;
  const above = upstream.nodes.filter((row) => !(undrawnSteering && row.steered));
  const [order, weights] = [nearestFirst(above, downstream.nodes), weightsOf([...above, ...downstream.nodes])];
  const rows = [...upstream.nodes, ...downstream.nodes];
  const pointedAt = rows.find((row) => row.id === about)?.pipelines.slice(0, 1) ?? NONE;
  const chosen = [...asManyAsFit(order, (id) => weights.get(id), size), ...pointedAt];
  const graph = await source.graph(about ? [...chosen, about] : chosen, target, column);
  const thing = graph.things.get(target);
  const own = thing.type === "pipeline" ? [thing.id] : thing.pipelineIds;
  const subject = graph.things.get(about) ?? thing;
  return {
    graph,
    drawn: distinct([...own, ...chosen]),
    due: distinct([...own, ...order]).length,
    gaps: [...grouped([...upstream.gaps, ...downstream.gaps], (gap) => gap.message).values()].map(([gap]) => gap),
    stamp: downstream.at,
    thing,
    column,
    upstream,
    downstream,
    subject,
    undrawnSteering,
    changes: await source.changes(loggedIds(graph, subject), downstream.at?.revision),
  };
}

/** The ids whose changes are listed for a thing. Those of a table include the steps that make it. */
function loggedIds(graph, thing) {
  if (thing.type === "pipeline") return [thing, ...thing.members].slice(0, MOST_CHANGED_NODES).map(({ id }) => id);
  const makers = isTable(thing) ? reach([thing], (node) => node.reads.filter(isStep)).keys() : [thing];
  return [...makers].slice(0, MOST_CHANGED_NODES).map(({ id }) => id);
}
