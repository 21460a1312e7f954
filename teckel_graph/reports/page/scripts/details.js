// What the panel says of one node or pipeline: its facts, columns, formulas and changes.

const MOST_REVISIONS = 5;

function headingOf(thing) {
  const kind = dotted(typeWord(thing), thing.operation ?? thing.kind ?? thing.format);
  const writers = isTable(thing) ? thing.reads : NONE;
  const described = [thing, ...writers].find(({ description }) => description);
  return [
    element("div", { class: "kind" }, element("span", { class: `icon ${thing.type}` }), kind),
    element("h2", {}, captionOf(thing).title),
    element("code", { class: "id" }, thing.printedId ?? thing.id),
    described && element("p", { class: "description" }, described.description),
    thing.type === "unresolved" && warning("No ingested pipeline declares this, so what feeds it is unknown."),
  ];
}

function factsOf(thing) {
  const lines = (texts) => distinct(texts.filter(Boolean)).map((text) => element("div", {}, text));
  const places = isTable(thing) ? thing.reads.flatMap((writer) => writer.places) : thing.places ?? [thing];
  const pipelines = distinct(places.map((place) => place.pipeline).filter(Boolean));
  const tags = thing.tags ?? Object.keys(thing.tagRoles ?? {}).filter((tag) => roleOf(thing, tag) !== "removed");
  // Any other scheme, such as `javascript:`, stays text.
  const isWeb = /^https?:\/\//i.test(thing.url);
  const facts = {
    Owner: lines([thing.owner, ...(thing.owners ?? NONE), thing.ownerEmail]),
    Tags: chips(tags),
    Removes: chips(thing.removeTags ?? NONE),
    [isTable(thing) ? "Written by" : "Pipeline"]: lines(pipelines.map((id) => link(selecting(id), id))),
    File: lines(places.map(({ file, line }) => [file, line].filter(Boolean).join(":"))),
    Table: thing.table && [link(selecting(thing.table.id), thing.table.id)],
    Source: thing.source,
    Consumer: thing.consumer,
    Link: isWeb ? [element("a", { href: thing.url, target: "_blank", rel: "noreferrer" }, thing.url)] : thing.url,
    Mode: thing.mode,
    Schedule: thing.schedule,
    Freshness: thing.freshness,
    Maturity: thing.maturity,
  };
  const known = Object.entries(facts).filter(([, value]) => value?.length);
  return element("dl", {}, known.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function columnSection(node, isOpen) {
  const rowOf = (row) => {
    const formula = ownFormula(node, row);
    const isTraced = node.id === state.at && row.key === lower(state.column ?? "");
    return element(
      "li",
      { "data-column": row.name },
      link(selecting(node.id, row.name), rowName(row.name), { "aria-current": isTraced }),
      aside(row.dataType, row.assumed && "may not exist"),
      chips(row.tags),
      formula && element("code", { class: "expression" }, formula),
      row.description && element("p", {}, row.description),
    );
  };
  const rows = [...rowsOf(node)].sort((a, b) => a.assumed - b.assumed);
  const made = section("columns", "Columns", rows, rowOf, isOpen);
  if (rows.some((row) => row.key === OTHER_COLUMNS)) {
    const onkeydown = ({ key, target }) => key === "Enter" && go(selecting(node.id, target.value.trim()));
    const label = "Trace a column that no file names";
    made.append(element("input", { placeholder: label, "aria-label": label, onkeydown }));
  }
  return made;
}

/** The heading of a traced column. */
function tracedHeading({ thing, column }) {
  const [row] = rowsOf(thing).filter((each) => each.key === lower(column));
  const toNode = (text, attributes) => link(selecting(thing.id), text, attributes);
  return [
    element("div", { class: "kind" }, dotted("column", row?.dataType), toNode("Stop tracing", { class: "action" })),
    element("h2", {}, rowName(row?.name ?? column)),
    element("p", {}, `of the ${typeWord(thing)} `, toNode(captionOf(thing).title, { title: thing.id })),
    row?.description && element("p", { class: "description" }, row.description),
    row?.tags.length > 0 && element("p", {}, chips(row.tags)),
  ];
}

/** The formulas of these columns, each with its step and its line. */
function formulaSection(name, title, columns) {
  const rowOf = ({ name: column, expression, node }) => {
    const [{ file, line }] = node.places;
    return element(
      "li",
      {},
      element("code", { class: "expression" }, element("b", {}, column), ` = ${expression}`),
      element("p", {}, "in ", link(pointingAt(node.id), node.name), ` · ${file}:${line}`),
    );
  };
  return section(name, title, columns, rowOf);
}

/** The last few revisions that changed any of some nodes. `changes` pairs each id with its entries. */
function changeSection(changes, graph, isLive) {
  const entries = changes.flatMap(([id, own]) => own.map((change) => ({ ...change, id })));
  const revisions = [...grouped(entries, (change) => change.revision)].sort(([a], [b]) => b - a);
  const rowOf = ([revision, own]) => {
    const [{ time, author, subject }] = own;
    const name = `r${revision}`;
    const texts = own.flatMap(({ id, details }) => {
      const of = changes.length > 1 ? `${captionOf(graph.things.get(id)).title}: ` : "";
      return details.map((detail) => of + detail);
    });
    const isAllNew = own.every(({ details }) => details[0] === "added") && own.length === changes.length;
    return element(
      "li",
      { "data-revision": revision },
      isLive ? link({ when: name }, name, { title: "Show the lineage as it was then" }) : element("b", {}, name),
      aside(time.slice(0, 16).replace("T", " "), author, subject),
      element("p", {}, isAllNew ? "added" : distinct(texts).join("\n") || "changed"),
    );
  };
  return section("changes", "Recent changes", revisions.slice(0, MOST_REVISIONS), rowOf);
}
