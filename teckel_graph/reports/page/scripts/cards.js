// Makes the element of each card: a title, a row for each column that is shown, and the pipeline that makes it.

const MOST_MAKERS = 2;

/** A link in the picture. The picture is a single stop of the Tab key, so its links are none. */
function pictureLink(changes, attributes, ...children) {
  return element("a", { href: linkTo(changes), tabindex: -1, draggable: false, ...attributes }, children);
}

function cardElement(card, graph, open) {
  const { node } = card;
  const { title, subtitle } = captionOf(node);
  const note = noteOf(card);
  const role = state.tag && roleOf(node, state.tag);
  const tone = state.tag ? role && `tag-${role}` : card.tone;
  const heading = pictureLink(
    pointingAt(card.isSelected && state.column ? state.at : node.id),
    { class: "heading", title: node.printedId ?? node.id, "aria-label": dotted(typeWord(node), title, note) },
    element("span", { class: "icon" }),
    element("span", { class: "title" }, title),
    checksBadge(card.checks),
    element("span", { class: "subtitle" }, subtitle),
  );
  const kinds = [node.type, tone, card.isSelected && "selected", card.isSubject && "subject"];
  return element(
    "div",
    { class: classes("card", ...kinds, card.steered && "steered", card.uncertain && "uncertain"), "data-id": node.id },
    heading,
    note && element("div", { class: "note" }, note),
    card.rows.length > 0 && element("div", { class: "rows" }, card.rows.map((row) => rowElement(card, row))),
    footerElement(card, graph, open),
  );
}

function checksBadge(checks) {
  const names = checks.map((check) => check.name).join("\n");
  return checks.length > 0 && element("span", { class: "checks", title: names }, `✓ ${checks.length}`);
}

function rowElement({ node, checks }, row) {
  const isChecked = checks.some((check) => check.columns.some((name) => lower(name) === row.key));
  const formula = ownFormula(node, row);
  const isTagged = state.tag && hasTag(row, state.tag);
  const kinds = [row.isLit && "lit", row.isStart && "start", row.isSteering && "steering", isTagged && "tagged"];
  // On a trace there is room to spell the formula out.
  const isSpeltOut = formula && state.column && row.isLit && !row.isSteering && node.type !== "output";
  const made = pictureLink(
    selecting(row.isStart ? state.at : node.id, row.isStart ? null : row.name),
    {
      class: classes("row", ...kinds, row.key === OTHER_COLUMNS && "others"),
      title: [formula && `${row.name} = ${formula}`, row.description, row.tags.join(", ")].filter(Boolean).join("\n"),
      "data-column": row.key,
    },
    element("span", { class: "name" }, rowName(row.name), row.assumed && "?"),
    formula && !isSpeltOut && element("span", { class: "formula" }, "ƒ"),
    isChecked && element("span", { class: "checked" }, "✓"),
    row.tags.length > 0 && element("span", { class: "chip" }, row.tags[0], row.tags.length > 1 && " +"),
    element("span", { class: "type" }, row.dataType && lower(row.dataType)),
  );
  return [made, isSpeltOut && element("code", { class: "spelt-out", title: formula }, formula)];
}

/** The formula of a row in its own step. For a table or an output, it is the last one in its pipeline. */
function ownFormula(node, row) {
  const within = node.type === "output" || isTable(node) ? (step) => step.type !== "input" : (step) => step === node;
  return formulasOf(row.columns, within)[0]?.expression;
}

function footerElement({ node, rows, moreRows, isWide, makers, frame }, graph, open) {
  const widening = { wide: toggled(state.wide, node.id) };
  const more = isWide ? "fewer" : `+ ${rows.length ? `${numeral(moreRows)} more` : counted(moreRows, "column")}`;
  const folded = makers.filter((id) => !frame && !open.includes(id) && graph.things.has(id)).slice(0, MOST_MAKERS);
  const parts = [
    (isWide || moreRows > 0) && pictureLink(widening, { class: "more" }, more),
    ...folded.map((id) => {
      const attributes = { class: "steps", title: `Show the steps of ${id}` };
      return pictureLink({ open: [...open, id] }, attributes, pipelineName(graph, id));
    }),
  ];
  return parts.some(Boolean) && element("div", { class: "footer" }, parts);
}

/** The frame around the steps of an open pipeline. */
function frameElement(id, graph, open) {
  return element(
    "div",
    { class: "frame", "data-id": id },
    pictureLink(selecting(id), { class: "name", title: id }, pipelineName(graph, id)),
    pictureLink({ open: toggled(open, id) }, { class: "fold" }, "Hide steps"),
  );
}
