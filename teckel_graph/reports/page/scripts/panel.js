// The panel beside the picture. Its lists are complete, whatever the picture leaves out.

function panelOf(view, source) {
  if (view.column) return tracePanel(view, source);
  if (view.thing) return thingPanel(view, source);
  return view.tagged ? tagPanel(view) : mapPanel(view, source);
}

function mapPanel({ pipelines, counts, gaps }, source) {
  const listed = pipelines.filter((pipeline) => !pipeline.tablesOnly);
  const rowOf = (pipeline) => thingRow({ ...pipeline, type: "pipeline" }, selecting(pipeline.id), [pipeline.owner]);
  const help = "Click a column to trace it, or a title to see all that is upstream and downstream.";
  const isCut = pipelines.length < counts.pipelines;
  return [
    element("div", { class: "kind" }, source.scope ? `the lineage of ${source.scope}` : "the whole store"),
    element("h2", {}, `${counted(counts.tables, "table")} and ${counted(counts.exposures, "exposure")}`),
    element("p", {}, counts.pipelines ? help : "The store is empty. Fill it with: teckel-graph ingest FOLDER"),
    gapSection(gaps, true),
    section("pipelines", isCut ? `The first of ${counted(counts.pipelines, "pipeline")}` : "Pipelines", listed, rowOf),
    isCut && element("p", {}, aside("Search finds the others.")),
    element("p", {}, aside("Keys: / searches, arrows move, Enter selects, Space shows the steps, and Esc clears.")),
  ];
}

function errorPanel(error) {
  const back = link({ ...choosingTag(null), when: null }, "Back to the start");
  return [element("h2", {}, "This cannot be shown"), warning(error.message), element("p", {}, back)];
}
