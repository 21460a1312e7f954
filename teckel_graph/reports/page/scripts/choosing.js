// Chooses the pipelines to draw: all of a small answer, and of a large one as many as stay legible.
//
// A pipeline weighs as much as it has inputs, outputs and exposures, since those become cards.

const WEIGHT = { whole: 90, part: 24, light: 8 };
const NEIGHBOURS_AT_A_TIME = 4;

/** The first few of these ids, which are in order of preference. */
function asManyAsFit(ids, weightOf, size) {
  const weigh = (id) => Math.max(weightOf(id), 1);
  if (d3.sum(ids, weigh) <= WEIGHT.whole) return ids;
  let room = WEIGHT.part * size;
  return ids.filter((id) => {
    const fits = room > 0;
    room -= weigh(id);
    return fits;
  });
}

/** The weight of each pipeline among the rows of an answer, in the order in which they first come. */
function weightsOf(rows) {
  const weights = new Map();
  for (const { pipelines, type } of rows) {
    for (const id of pipelines) weights.set(id, (weights.get(id) ?? 0) + Number(type !== "transformation"));
  }
  return weights;
}

/** The pipelines of the rows of two answers, the nearest of each in turn. Those that values flow through come first. */
function nearestFirst(upstream, downstream) {
  const turns = new Map();
  for (const rows of [upstream, downstream]) {
    const flowing = rows.filter((row) => !row.steered);
    [...weightsOf(flowing).keys()].forEach((id, turn) => turns.set(id, Math.min(turn, turns.get(id) ?? turn)));
  }
  const byDepth = [...upstream, ...downstream].sort((a, b) => a.depth - b.depth);
  return distinct([...[...turns.keys()].sort((a, b) => turns.get(a) - turns.get(b)), ...weightsOf(byDepth).keys()]);
}

/**
 * The same pipelines, in an order that keeps the picture connected. It spreads from each in turn, a few neighbours
 * at a time, so that a much-read table cannot fill the picture.
 */
function connectedFirst(ids, readsOf) {
  const neighbours = new Map(ids.map((id) => [id, []]));
  for (const id of ids) {
    for (const read of readsOf(id).filter((other) => neighbours.has(other)).sort()) {
      neighbours.get(id).push(read);
      neighbours.get(read).push(id);
    }
  }
  const order = new Set();
  for (const seed of ids) {
    const queue = order.has(seed) ? [] : [seed];
    order.add(seed);
    for (const id of queue) {
      const waiting = distinct(neighbours.get(id)).filter((other) => !order.has(other));
      for (const other of waiting.slice(0, NEIGHBOURS_AT_A_TIME)) {
        order.add(other);
        queue.push(other);
      }
      if (waiting.length > NEIGHBOURS_AT_A_TIME) queue.push(id);
    }
  }
  return [...order];
}
