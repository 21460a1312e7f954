// Searches the pipelines, nodes and columns that a file holds.

const MOST_MATCHES = 40;

function searchIndex(graph) {
  return [...graph.things.values()].map((thing) => {
    const ids = distinct([thing.id, thing.printedId ?? thing.id].map(lower));
    const names = distinct([thing.name, captionOf(thing).title].map(lower));
    const texts = [...ids, ...names, thing.description, thing.owner, ...Object.keys(thing.tagRoles ?? {})];
    return { thing, ids, names, text: lower(texts.join(" ")) };
  });
}

/** All that holds every word, the best first. A column may have some of the words in the id of its node. */
function searchIn(index, text) {
  const query = lower(text).trim();
  const words = query.split(/\s+/);
  const scored = [];
  for (const item of index) {
    const { id, printedId, name, type } = item.thing;
    const scores = words.map((word) => Math.max(nameScore(item.names, word), Number(item.text.includes(word))));
    if (item.ids.includes(query)) scored.push([Infinity, { id, printedId, name, type }]);
    else if (!scores.includes(0)) scored.push([d3.sum(scores), { id, printedId, name, type }]);
    if (type === "pipeline") continue;
    for (const row of rowsOf(item.thing)) {
      const score = row.key === OTHER_COLUMNS ? 0 : columnScore(item, row, query, words, scores);
      // Of equal matches, a table's column comes before that of a step.
      const penalty = isTable(item.thing) ? 0.25 : 0.5;
      if (score) scored.push([score - penalty, { id, printedId, name: row.name, type: "column" }]);
    }
  }
  scored.sort((a, b) => b[0] - a[0] || a[1].name.length - b[1].name.length);
  return { matches: scored.slice(0, MOST_MATCHES).map(([, match]) => match), count: scored.length };
}

function nameScore(names, word) {
  if (names.includes(word)) return 8;
  if (names.some((name) => name.startsWith(word))) return 5;
  return names.some((name) => name.includes(word)) ? 4 : 0;
}

/** `nodeScores` says how well each word matches the column's node. */
function columnScore({ ids, names }, { key }, query, words, nodeScores) {
  // A column's id has its name with these characters escaped.
  for (const spelling of [key, key.replace(/[%@/#]/g, encodeURIComponent).toLowerCase()]) {
    const holder = query.endsWith(spelling) && query.slice(0, -spelling.length);
    if (/[.#]$/.test(holder) && [...ids, ...names].includes(holder.slice(0, -1))) return Infinity;
  }
  const own = words.map((word) => nameScore([key], word));
  const all = own.map((score, index) => score || nodeScores[index] / 8);
  return own.some(Boolean) && all.every(Boolean) ? d3.sum(all) : 0;
}
