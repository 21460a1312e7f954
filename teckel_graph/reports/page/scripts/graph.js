// A part of the graph (`content.py`), as objects that point at each other.
//
// A *node* is an asset, a dataset or an exposure, and a *thing* is a node or a pipeline. Nodes and columns both have
// `sources` and `users`, which are edges with the flags of `columns.py`. A node's edges say what decides its rows.

const OTHER_COLUMNS = "*"; // the name of all columns that no file names

/** A column of a node, as `ResolvedColumn` describes it. Its `key` is its name in lower case. */
class Column {
  sources = [];
  users = [];

  constructor(node, values) {
    this.node = node;
    this.name = values.name;
    this.key = values.name && lower(values.name);
    this.tags = values.tags;
    this.dataType = values.dataType;
    this.expression = values.expression;
    this.description = values.description;
    this.assumed = Boolean(values.assumed);
    this.unlisted = values.unlisted;
    this.shadowed = values.shadowed;
    this.isGroup = values.isGroup;
    this.edges = values.edges;
    this.checks = values.checks;
  }
}

function assemble({ pipelines, nodes, checks }) {
  const things = new Map([...pipelines, ...nodes].map((thing) => [thing.id, thing]));
  const among = (ids = NONE) => ids.map((id) => things.get(id)).filter(Boolean);
  for (const node of nodes) {
    Object.assign(node, { node, places: node.places ?? NONE, sources: [], users: [] });
    Object.assign(node, { reads: among(node.readIds), readers: among(node.readerIds) });
    node.pipelineIds = node.places.map((place) => place.pipeline);
    node.columns = (node.columns ?? NONE).map((values) => new Column(node, values));
  }
  const columns = nodes.flatMap((node) => node.columns);
  for (const user of [...nodes, ...columns]) {
    for (const [position, flags] of user.edges ?? NONE) connect(columns[position], user, flags);
  }
  for (const node of nodes) {
    for (const read of node.reads) connect(read, node, STEERS);
    node.table = tableOf(node);
  }
  for (const pipeline of pipelines) pipeline.members = among(pipeline.declares);
  return { things, among, pipelines, nodes, checks: new Map(checks.map((check) => [check.id, check])) };
}

function connect(source, user, flags) {
  const edge = { source, user, flags };
  source.users.push(edge);
  user.sources.push(edge);
}

const isNode = (each) => each.node === each;
const isTable = (thing) => thing.type === "dataset";
const isStep = (thing) => ["input", "transformation", "output"].includes(thing.type);

/** The one table that an input reads or an output writes. It stands for them while their pipeline is folded. */
function tableOf(node) {
  if (node.type === "input") return node.readIds?.length === 1 ? node.reads.find(isTable) : undefined;
  const written = node.type === "output" ? node.readers.filter(isTable) : NONE;
  return written.length === 1 ? written[0] : undefined;
}

/** A node's columns as people see them: one row for each name. That of the other columns comes last. */
function rowsOf(node) {
  node.rows ??= [...grouped(node.columns.filter((column) => column.name), (column) => column.key)]
    .map(([key, columns]) => ({
      key,
      columns,
      name: columns[0].name,
      tags: distinct(columns.flatMap((column) => column.tags ?? NONE)),
      dataType: columns.find((column) => column.dataType)?.dataType,
      description: columns.find((column) => column.description)?.description,
      assumed: columns.every((column) => column.assumed),
    }))
    .sort((a, b) => (a.key === OTHER_COLUMNS) - (b.key === OTHER_COLUMNS));
  return node.rows;
}

/** The columns that a name means. A join's `a.id` also answers to `id`. */
function columnsCalled(node, name) {
  const answersTo = ({ key, unlisted }) => key === lower(name) || (!unlisted && key?.endsWith(`.${lower(name)}`));
  return node.columns.filter((column) => !column.shadowed && answersTo(column));
}

const hasTag = (row, tag) => Boolean(row.tags?.some((spelling) => lower(spelling) === tag));
const roleOf = (node, tag) => (node.tagRoles && Object.hasOwn(node.tagRoles, tag) ? node.tagRoles[tag] : null);

/** The checks of a node. A table has those of its readers, of its writers, and of the steps that those write. */
function checksOf(graph, node) {
  const ownChecks = (each) => (each.allChecks ?? NONE).map((id) => graph.checks.get(id));
  if (!isTable(node)) return ownChecks(node);
  const tested = [...node.reads, ...node.reads.flatMap((writer) => writer.reads), ...node.readers];
  return distinct(tested.flatMap((each) => ownChecks(each).filter((check) => check.asset === each.id)));
}

/** The exposures that read the output which writes a table, and so are not downstream of the table itself. */
function exposuresBeside(node) {
  if (!isTable(node)) return NONE;
  return distinct(node.reads.flatMap((writer) => writer.readers)).filter((reader) => reader.type === "exposure");
}
