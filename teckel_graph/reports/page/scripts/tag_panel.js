// The panel of a tag: the exposures that have it, by kind, then the tables, and then the steps.

function tagPanel({ tagged, graph, gaps }) {
  const holding = tagged.filter((row) => row.role !== "removed");
  const exposures = holding.filter((row) => row.type === "exposure");
  const tables = holding.filter(isTable);
  const steps = (...roles) => tagged.filter((row) => isStep(row) && roles.includes(row.role));
  const kinds = [...grouped(exposures, (row) => row.kind ?? "other")].sort(([a], [b]) => a.localeCompare(b));
  const extent = `It reaches ${counted(exposures.length, "exposure")} and ${counted(tables.length, "table")}.`;
  const rowOf = (row) => taggedRow(row, graph);
  return [
    element("div", { class: "kind" }, "tag"),
    element("h2", {}, state.tag),
    element("p", {}, tagged.length ? extent : "Nothing here has this tag."),
    gapSection(gaps, gaps.length === 1),
    kinds.map(([kind, rows]) => section(`exposures-${kind}`, `Exposures: ${kind}`, rows, rowOf)),
    section("tables", "Tables", tables, rowOf),
    section("declared", "Declared in", steps("declared"), rowOf),
    section("removed", "Removed in", steps("removed", "unsafe"), rowOf),
    section("steps", "Other steps that have it", steps("inherited", "columns"), rowOf, false),
  ];
}

function taggedRow(row, graph) {
  const { id, role, owner } = row;
  const names = row.columns ?? NONE;
  const columns = names.map((name, index) => [index > 0 && ", ", link(selecting(id, name), rowName(name))]);
  const goesWithoutSaying = role === "inherited" || (isStep(row) && ["declared", "removed"].includes(role));
  const notes = [whereOf(row, graph), !isStep(row) && owner, !goesWithoutSaying && ROLE_WORDS[role]];
  return thingRow(row, selecting(id), notes, { role, columns: names.join(", ") }, names.length > 0 && columns);
}
