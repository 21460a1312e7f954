// The words by which the page calls things.

const TYPE_WORDS = { dataset: "table", transformation: "step", unresolved: "unresolved reference" };
const ROLE_WORDS = {
  declared: "declared here",
  readers: "declared by a reader",
  inherited: "inherited",
  columns: "in its columns",
  unsafe: "removed, but still in its columns",
  removed: "removed here",
};

const typeWord = (thing) => TYPE_WORDS[thing.type] ?? thing.type;
const rowName = (name) => (name === OTHER_COLUMNS ? "other columns" : name);

/** A table is called by the end of its location, above the rest. Any other thing has its kind below its name. */
function captionOf(thing) {
  if (isTable(thing)) return tableCaption(thing.id);
  const kind = thing.type === "exposure" ? thing.kind ?? "exposure" : thing.operation ?? typeWord(thing);
  // SQL has no names for inputs and outputs, so they have those of their tables.
  const title = ["input", "output"].includes(thing.type) ? splitTableName(thing.name)[1] : thing.name;
  return { title, subtitle: dotted(kind, thing.format, thing.consumer && `feeds ${thing.consumer}`) };
}

/** `s3://lake/crm/customers` is `customers` in `s3://lake/crm`, and `postgres://db/shop.crm.users` is `users`. */
function tableCaption(id) {
  const [, place, name] = id.match(/^(.*[^/])\/([^/]+)$/s) ?? NONE;
  if (!name) return { title: id, subtitle: "table" };
  const isServer = /^[^/]*\/\/[^/]*$/.test(place);
  const [schema, table] = isServer ? splitTableName(name) : [null, name];
  return { title: table, subtitle: dotted(schema, place) };
}

/** `shop.crm.users` is `users` in `shop.crm`. A name of fewer parts stays whole, as it may be that of a file. */
function splitTableName(name) {
  const parts = name.split(".");
  return parts.length < 3 ? [null, name] : [parts.slice(0, -1).join("."), parts.at(-1)];
}

/** The name of a pipeline, or of one that the graph lacks, the end of its id. */
function pipelineName(graph, id) {
  return graph.things.get(id)?.name ?? id.slice(id.lastIndexOf("/") + 1);
}

/** What a card says of its part in the answer, if its rows do not say it. */
function noteOf({ node, tone, steered, uncertain, isDeadEnd, standsFor }) {
  const role = state.tag && roleOf(node, state.tag);
  const steering = tone === "upstream" ? "decides the rows" : "its rows depend on it";
  return dotted(
    role && `${state.tag}: ${ROLE_WORDS[role]}`,
    standsFor && `${standsFor.type === "input" ? "read" : "written"} as ${standsFor.name}`,
    steered && steering,
    uncertain && "uncertain",
    isDeadEnd && !role && "goes no further",
  );
}
