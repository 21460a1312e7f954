// Gathers what a state needs from the source: the answer for the lists, and the part of the graph for the picture.
//
// Every view has its `graph`, the ids of the pipelines that are `drawn`, how many are `due`, its `gaps` and its `stamp`.

const MOST_CHANGED_NODES = 100;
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
  const withStepsFirst = [...pipelines].sort((a, b) => a.tablesOnly - b.tablesOnly).map(({ id }) => id);
  const order = connectedFirst(withStepsFirst, (id) => outlines.get(id).reads);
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
  const impacts = () => Promise.all(SIDES.map((side) => source.impact(at, asked, side)));
  const answers = await answerTo([at, asked], impacts);
  const [upstream, downstream] = answers.map((answer) => (valuesOnly ? withoutSteering(answer) : answer));
  const { target, column } = downstream;

  const rows = [...upstream.nodes, ...downstream.nodes];
  const [order, weights] = [nearestFirst(upstream, downstream), weightsOf(rows)];
  const pointedAt = rows.find((row) => row.id === about)?.pipelines.slice(0, 1) ?? NONE;
  const chosen = [...asManyAsFit(order, (id) => weights.get(id), size), ...pointedAt];
  const graph = await source.graph(chosen, target, column);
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
    changes: await source.changes(loggedIds(graph, subject), downstream.at?.revision),
  };
}

const withoutSteering = (answer) => ({ ...answer, nodes: answer.nodes.filter((row) => !row.steered) });

/** The ids whose changes are listed for a thing. Those of a table include the steps that make it. */
function loggedIds(graph, thing) {
  if (thing.type === "pipeline") return [thing, ...thing.members].slice(0, MOST_CHANGED_NODES).map(({ id }) => id);
  const makers = isTable(thing) ? reach([thing], (node) => node.reads.filter(isStep)).keys() : [thing];
  return [...makers].slice(0, MOST_CHANGED_NODES).map(({ id }) => id);
}
