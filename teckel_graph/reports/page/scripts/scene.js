// Folds a view into cards, and lines between their rows.
//
// Tables and exposures always have a card. The steps of a folded pipeline have none: its inputs and outputs are drawn
// as their tables, and lines run straight through the steps between them.

const MOST_CARDS = 60;
const MOST_ROWS = { plain: 8, lit: 24 };
const MOST_CARDS_WITH_ROWS = { tables: 18, all: 40 };
const MOST_LINES_BETWEEN_CARDS = 200;
const MOST_STEPS_UNASKED = 10;

function sceneOf(view) {
  const focus = focusOf(view);
  const open = state.open ?? openByDefault(view, focus);
  const places = placesOf(view, focus, open);
  const cards = new Map();
  for (const [node, place] of places) {
    const card = entry(cards, place, () => ({ node: place, members: [] }));
    card.members.push(node);
  }
  const tables = [...cards.keys()].filter((node) => !isStep(node));
  const hasRoom = tables.length <= MOST_CARDS_WITH_ROWS.tables && cards.size <= MOST_CARDS_WITH_ROWS.all;
  for (const card of cards.values()) Object.assign(card, describeCard(card, view, focus, open, hasRoom));
  const cardOf = (node) => cards.get(places.get(node));
  const lines = linesOf([...places.keys()], cardOf, focus);
  const chosen = [view.subject, ...(view.thing?.members ?? NONE)].map(cardOf).find(Boolean);
  const kept = nearestCards([...cards.values()], lines, chosen);
  return {
    cards: [...cards.values()].filter((card) => kept.has(card)),
    lines: lines.filter(({ from, to }) => kept.has(from.card) && kept.has(to.card)),
    cardsDue: cards.size,
    chosen,
    open,
  };
}

/** A selected pipeline or step is shown with its steps, and so is a lineage that is no more than one short pipeline. */
function openByDefault({ thing, due, drawn }, { marks }) {
  if (thing?.type === "pipeline") return [thing.id];
  if (thing?.type === "transformation") return thing.pipelineIds;
  const isShort = [...marks.keys()].filter(isStep).length <= MOST_STEPS_UNASKED;
  return thing && due === 1 && isShort ? drawn : NONE;
}

/** For each node that is drawn, the node whose card it is drawn as. */
function placesOf({ graph, drawn, thing, subject }, { marks }, open) {
  const setsTheTag = (node) => ["declared", "removed", "unsafe"].includes(roleOf(node, state.tag));
  const placeOf = (node) => {
    if (!isStep(node) || node.pipelineIds.some((id) => open.includes(id))) return node;
    if (node.table) return setsTheTag(node) && node.type === "output" ? node : node.table;
    const isEnd = node.type === "output" || !node.readIds || !node.pipelineIds.some((id) => drawn.includes(id));
    return isEnd || node === thing || node === subject || setsTheTag(node) ? node : null;
  };
  const places = new Map([...marks.keys()].map((node) => [node, placeOf(node)]).filter(([, place]) => place));

  // A pipeline in which the lineage ends before any table would vanish, so its last such step gets a card.
  for (const pipeline of graph.among(drawn)) {
    const own = pipeline.members.filter((node) => marks.has(node));
    if (own.some((node) => node.type !== "input" && places.has(node))) continue;
    const last = own.findLast((node) => !node.readers.some((reader) => own.includes(reader)));
    if (!last) continue;
    places.set(last, last);
    marks.get(last).isDeadEnd = last.readers.length > 0 && !last.readers.some((reader) => marks.has(reader));
    if (last.table && !places.has(last.table)) places.set(last.table, last.table);
  }
  return places;
}

function describeCard({ node, members }, view, focus, open, hasRoom) {
  const marks = members.map((member) => focus.marks.get(member)).filter(Boolean);
  const mark = marks.find(({ tone }) => tone === "chosen") ?? focus.marks.get(node) ?? marks[0] ?? {};
  const among = (key) => new Set(marks.flatMap((each) => [...(each[key] ?? NONE)]));
  const [lit, flowing] = [among("rows"), among("flowing")];
  const isSelected = members.includes(view.thing);
  const all = rowsOf(node).filter((row) => !row.assumed || lit.has(row.key));
  const isWide = state.wide.includes(node.id);
  const rows = isWide ? all : rowsAtFirst(all, mark.rows && lit, isSelected || hasRoom);
  const namedCount = (some) => some.filter((row) => row.key !== OTHER_COLUMNS).length;
  const writers = isTable(node) ? node.reads : [node];
  return {
    ...mark,
    isSelected,
    standsFor: isSelected && node !== view.thing ? view.thing : null,
    isSubject: members.includes(view.subject) && view.subject !== view.thing,
    isWide,
    rows: rows.map((row) => ({
      ...row,
      isLit: lit.has(row.key),
      isStart: isSelected && Boolean(focus.starts?.has(row.key)),
      isSteering: Boolean(view.column) && lit.has(row.key) && !flowing.has(row.key),
    })),
    moreRows: namedCount(all) - namedCount(rows),
    checks: checksOf(view.graph, node),
    frame: isStep(node) ? node.pipelineIds.find((id) => open.includes(id)) : undefined,
    makers: node.type === "exposure" ? NONE : distinct(writers.flatMap((writer) => writer.pipelineIds)),
  };
}

/** The lit rows, or where nothing is lit, the first few named ones if there is room. */
function rowsAtFirst(rows, lit, hasRoom) {
  if (lit) return rows.filter((row) => lit.has(row.key)).slice(0, MOST_ROWS.lit);
  const named = rows.filter((row) => row.key !== OTHER_COLUMNS);
  if (!hasRoom) return NONE;
  return named.length <= MOST_ROWS.plain + 1 ? named : named.slice(0, MOST_ROWS.plain);
}

/** The lines between rows. Two cards that no such line joins get one between their titles. */
function linesOf(nodes, cardOf, focus) {
  const endOf = (each) => {
    const card = cardOf(each.node);
    return card && { card, key: each.key ?? null };
  };
  const rowAt = ({ card, key }) => card.rows.find((row) => row.key === key);
  const isShown = (end) => end.key === null || rowAt(end);
  const lines = [];
  for (const user of nodes.flatMap((node) => [node, ...node.columns])) {
    const to = endOf(user);
    if (user.isGroup || !isShown(to)) continue;
    for (const { source, flags, tone } of drawnSources(user, cardOf, focus)) {
      const from = endOf(source);
      const isLoop = user.type === "output" && isNode(source);
      if ((from.card === to.card && !isLoop) || !isShown(from)) continue;
      // Values that end up only steering are drawn as steering, so that the way of the traced values stands out.
      const onlySteers = [from, to].some((end) => rowAt(end)?.isSteering);
      lines.push({ from, to, tone, flags: onlySteers ? flags | STEERS : flags });
    }
  }
  const byCards = [...grouped(lines, (line) => line.from.card).values()]
    .flatMap((own) => [...grouped(own, (line) => line.to.card).values()]);
  return byCards.flatMap(legibleLines);
}

/** Of the lines between two cards, the strongest for each pair of rows. Too many become one between the titles. */
function legibleLines(lines) {
  const strongest = (some) => some.reduce((a, b) => (weakness(b) < weakness(a) ? b : a));
  const ofRows = lines.filter(({ from }) => from.key !== null);
  const byEnds = grouped(ofRows, ({ from, to }) => JSON.stringify([from.key, to.key]));
  if (byEnds.size > 0 && byEnds.size <= MOST_LINES_BETWEEN_CARDS) return [...byEnds.values()].map(strongest);
  const { from, to, ...rest } = strongest(lines);
  return [{ ...rest, from: { ...from, key: null }, to: { ...to, key: null } }];
}

const weakness = ({ flags }) => 2 * Boolean(flags & STEERS) + Boolean(flags & UNCERTAIN);

/** The nearest sources that have a card, each with the flags of all edges on the way. */
function drawnSources(user, cardOf, { toneOf }) {
  const found = [];
  const seen = new Map();
  const pending = [{ source: user, flags: 0 }];
  for (const way of pending) {
    const { node } = way.source;
    for (const edge of way.source.sources) {
      // An input's edges past its table are drawn by way of that table.
      const isDirect = edge.source.node === node || node.reads.includes(edge.source.node);
      const tone = isDirect && toneOf(edge);
      const flags = way.flags | (edge.flags & (STEERS | UNCERTAIN | COMPUTES));
      const known = entry(seen, edge.source, () => new Set());
      if (!tone || known.has(flags)) continue;
      known.add(flags);
      const isDrawn = cardOf(edge.source.node) && !edge.source.isGroup && edge.source.node !== user.node;
      (isDrawn ? found : pending).push({ source: edge.source, flags, tone: way.tone ?? tone });
    }
  }
  return found;
}

/** All cards, or of too many, those nearest to the chosen one. */
function nearestCards(cards, lines, chosen) {
  const most = MOST_CARDS * state.size;
  if (cards.length <= most) return new Set(cards);
  const neighbours = new Map(cards.map((card) => [card, []]));
  for (const { from, to } of lines) {
    neighbours.get(from.card).push(to.card);
    neighbours.get(to.card).push(from.card);
  }
  const near = reach([chosen ?? lines[0]?.from.card ?? cards[0]], (card) => neighbours.get(card));
  return new Set(distinct([...near.keys(), ...cards]).slice(0, most));
}
