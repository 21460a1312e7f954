// The panel of a selection: its details, and the two answers of `impact`.

function thingPanel(view, source) {
  const { thing, graph } = view;
  const isPipeline = thing.type === "pipeline";
  const own = isPipeline ? NONE : checksOf(graph, thing);
  const memberRow = (node) => thingRow(node, selecting(node.id), [captionOf(node).subtitle]);
  return [
    headingOf(thing),
    factsOf(thing),
    summaryOf(view),
    gapSection(view.gaps, view.gaps.length === 1),
    isPipeline ? section("declared", "Declares", thing.members, memberRow) : columnSection(thing, true),
    checkSection("own-checks", "Checks", own, graph),
    answerSections(view),
    changeSection(view.changes, graph, source.isLive),
  ];
}

function tracePanel(view, source) {
  const { thing, subject, column, graph } = view;
  const formulas = formulasOf(tracedColumns(thing, column)).reverse();
  const isPartial = source.isLive && view.drawn.length < view.due;
  const onchange = ({ target }) => go({ valuesOnly: !target.checked });
  const checked = state.valuesOnly ? null : "";
  const steering = element("input", { type: "checkbox", id: "steering", checked, onchange });
  return [
    subject !== thing && subjectBox(view, source),
    tracedHeading(view),
    summaryOf(view),
    element("label", {}, steering, "Follow filters and joins too"),
    gapSection(view.gaps, view.gaps.length === 1),
    formulaSection("formulas", `How it is computed${isPartial ? " in the drawn pipelines" : ""}`, formulas),
    answerSections(view),
    columnSection(thing, false),
    subject === thing && [factsOf(thing), changeSection(view.changes, graph, source.isLive)],
  ];
}

/** The details of a node on a trace, with what becomes of the column there. */
function subjectBox({ subject, thing, column, graph, changes }, source) {
  const starts = tracedColumns(thing, column);
  const traced = SIDES.flatMap((side) => [...columnsOnSide(thing, starts, side).keys()]);
  const isOwn = (step) => (isTable(subject) ? step.type !== "input" : step === subject);
  const formulas = formulasOf(traced.filter((each) => each.node === subject && each.name), isOwn).reverse();
  return element(
    "section",
    { id: "subject" },
    link({ about: null }, "×", { class: "action", "aria-label": "Close" }),
    headingOf(subject),
    factsOf(subject),
    element("p", {}, link(selecting(subject.id), "Show its own lineage")),
    formulaSection("subject-formulas", "Formulas on this trace", formulas),
    checkSection("own-checks", "Checks", checksOf(graph, subject), graph),
    changeSection(changes, graph, source.isLive),
  );
}

/** How many tables, exposures and pipelines lie on each side. */
function summaryOf(view) {
  const figure = (side) => {
    const { nodes } = view[side];
    const count = (type) => nodes.filter((row) => row.type === type).length;
    const parts = [[count("dataset"), "table"], [count("exposure"), "exposure"], [weightsOf(nodes).size, "pipeline"]];
    const texts = parts.filter(([number]) => number).map((part) => counted(...part));
    if (!texts.length) texts.push(view.gaps.length ? "nothing known" : "nothing");
    return element("div", { class: side }, element("b", {}, side), texts.map((text) => element("span", {}, text)));
  };
  return element("div", { id: "summary" }, SIDES.map(figure));
}

/** The two answers of `impact`. Exposures and tables come first, and the steps are folded away. */
function answerSections(view) {
  const { graph, downstream } = view;
  const sectionsOf = (side, title) => {
    const { nodes, columns = NONE } = view[side];
    const byAsset = grouped(columns, (column) => column.asset);
    // A table has the columns of its writers, or upstream those of its readers.
    const holders = (id) => {
      const node = graph.things.get(id);
      if (!node || !isTable(node)) return [id];
      return (side === "upstream" ? node.readerIds : node.readIds) ?? NONE;
    };
    const rowOf = (row) => reachedRow(row, holders(row.id).flatMap((id) => byAsset.get(id) ?? NONE), graph);
    const valuesFirst = [...nodes].sort((a, b) => Boolean(a.steered) - Boolean(b.steered));
    const ends = valuesFirst.filter((row) => !isStep(row)).sort((a, b) => isTable(a) - isTable(b));
    return [
      section(side, title, ends, rowOf),
      section(`${side}-steps`, `${title} steps`, valuesFirst.filter(isStep), rowOf, !ends.length),
    ];
  };
  const consumerRow = ({ pipeline, consumer, owner }) => {
    if (!pipeline) return element("li", {}, consumer, aside("not ingested"));
    const named = { id: pipeline, name: pipelineName(graph, pipeline), type: "pipeline" };
    return thingRow(named, selecting(pipeline), [owner]);
  };
  return [
    sectionsOf("downstream", "Downstream"),
    besideSection(view),
    section("consumers", "Pipelines that exposures name", downstream.consumers, consumerRow),
    checkSection("checks", "Checks that a change reaches", downstream.checks, graph),
    sectionsOf("upstream", "Upstream"),
  ];
}

/** What reads a table's writer and not the table itself. It is not in the table's `impact`, but in the writer's. */
function besideSection({ graph, thing, column }) {
  const writers = isTable(thing) ? thing.reads : NONE;
  const pairs = writers.flatMap((writer) => {
    const tables = writer.readers.filter(isTable).map(({ id }) => id);
    return writer.readerIds.filter((id) => !tables.includes(id)).map((id) => [writer, id]);
  });
  const rowOf = ([writer, id]) => {
    const row = thingRow(graph.things.get(id) ?? { id, name: id, type: "input" }, selecting(id), NONE);
    row.lastChild.append("reads the output ", link(selecting(writer.id, column), writer.name));
    return row;
  };
  return section("beside", "Not downstream of the table, but of its writer", pairs, rowOf);
}

function reachedRow(row, columns, graph) {
  const { depth, certain, steered } = row;
  const names = distinct(columns.map((column) => column.column + (column.certain ? "" : "?"))).join(", ");
  const owner = row.type === "exposure" && row.owner;
  const notes = [whereOf(row, graph), owner, steered && "only steering", certain === false && "uncertain"];
  return thingRow(row, pointingAt(row.id), notes, { depth, certain, steered, columns: names }, names);
}
