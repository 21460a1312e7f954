// The graph that the page holds (`content.py`), as objects that point at each other.
//
// A *node* is an asset, a dataset or an exposure. A *unit* is what the map is made of: a pipeline with the nodes
// that are its alone, or a node that several pipelines share.

const [STEERS, CERTAIN, BY_NAME] = [1, 2, 4];
const NONE = Object.freeze([]);

async function unpack(text) {
  const packed = atob(text);
  const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function assemble(content) {
  const { pipelines, nodes, columns } = content;
  const vertices = [...nodes, ...columns];
  const at = (places = NONE) => places.map((place) => vertices[place]);
  for (const vertex of vertices) Object.assign(vertex, { tags: vertex.tags ?? NONE, sources: [], users: [] });
  for (const column of columns) Object.assign(column, { type: "column", key: lower(column.name) });
  for (const node of nodes) {
    Object.assign(node, { reads: at(node.reads), owns: at(node.owns), carries: at(node.carries) });
    Object.assign(node, { readers: [], declared: [], members: [node] });
    for (const column of node.owns) column.asset = node;
  }
  for (const node of nodes) for (const read of node.reads) read.readers.push(node);
  for (const vertex of vertices) connect(vertex, vertices);
  for (const pipeline of pipelines) {
    Object.assign(pipeline, { type: "pipeline", tags: pipeline.tags ?? NONE, members: [], unit: pipeline });
    for (const [place, line] of pipeline.declares ?? NONE) nodes[place].declared.push({ pipeline, line });
  }
  const things = new Map([...pipelines, ...nodes].map((thing) => [thing.id, thing]));
  return { ...content, things, units: formUnits(pipelines, nodes), tags: spellings(vertices) };
}

/** The edges that a column's trace follows, which point from a user to its source. */
function connect(user, vertices) {
  const add = (source, flags) => {
    const edge = { user, source, steers: flags & STEERS, certain: flags & CERTAIN, byName: flags & BY_NAME };
    user.sources.push(edge);
    source.users.push(edge);
  };
  for (const [place, flags] of user.links ?? NONE) add(vertices[place], flags);
  // What changes the rows of a node changes those of its readers.
  for (const read of user.reads ?? NONE) add(read, STEERS | CERTAIN);
}

function formUnits(pipelines, nodes) {
  const declarers = (node) => node.declared.map(({ pipeline }) => pipeline);
  for (const node of nodes) {
    // A dataset stands with its writer, or with its reader if nothing writes it.
    const keepers = node.declared.length ? [node] : node.reads.length ? node.reads : node.readers;
    const homes = distinct(keepers.flatMap(declarers));
    node.unit = homes.length === 1 ? homes[0] : node;
    if (node.unit !== node) node.unit.members.push(node);
    node.consumers = node.consumer ? pipelines.filter((p) => [p.id, p.namespace].includes(node.consumer)) : NONE;
  }
  const units = [...pipelines, ...nodes.filter((node) => node.unit === node)];
  for (const unit of units) Object.assign(unit, { before: new Set(), after: new Set() });
  for (const { unit, readers, consumers } of nodes) {
    for (const { unit: next } of [...readers, ...consumers]) {
      if (next === unit) continue;
      unit.after.add(next);
      next.before.add(unit);
    }
  }
  return units;
}

/** Each tag in lower case, with one of its spellings. */
function spellings(vertices) {
  const tags = distinct(vertices.flatMap((vertex) => vertex.tags)).sort((a, b) => a.localeCompare(b));
  return new Map(tags.map((tag) => [lower(tag), tag]));
}

const isAsset = (thing) => ["input", "transformation", "output", "unresolved"].includes(thing.type);
const neighbours = (node) => [...node.reads, ...node.readers];
const ownNodes = (thing) => (thing.declares ?? NONE).map(([place]) => estate.nodes[place]);

/** The columns of a node, known and unknown. A dataset has those of its writers and readers. */
function columnsOf(node) {
  const holders = node.type === "dataset" ? neighbours(node) : [node];
  return distinct(holders.flatMap((holder) => [...holder.carries, ...holder.owns]));
}

const estate = assemble(await unpack(byId("content").textContent));
