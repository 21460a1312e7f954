// Draws a layout with D3.

const bend = d3.svg.diagonal().projection(({ x, y }) => [y, x]);
const turned = ({ x, y }) => ({ x: y, y: x });
const classes = (...names) => names.filter(Boolean).join(" ");

function wire(points) {
  const curves = d3.pairs(points).map(([a, b]) => bend({ source: turned(a), target: turned(b) }));
  return curves.map((curve, index) => (index ? curve.slice(curve.indexOf("C")) : curve)).join("");
}

function draw(scene, layout, marks) {
  const fresh = (layer, name, data) => d3.select(layer).text("").selectAll(name).data(data).enter().append(name);
  const emphasis = (tone) => (tone ? `lit ${tone}` : marks && "dimmed");

  fresh("#frames", "rect", layout.frames)
    .attr({ class: "frame", rx: 10, x: (f) => f.x, y: (f) => f.y, width: (f) => f.width, height: (f) => f.height });

  const litLast = [...layout.links].sort((a, b) => Boolean(a.tone) - Boolean(b.tone));
  const links = fresh("#links", "g", litLast)
    .attr("class", ({ named, tone }) => classes("link", named && "named", emphasis(tone)));
  links.append("path").attr({ class: "wire", d: ({ points }) => wire(points) });
  links.append("path").attr({ class: "head", d: ({ points }) => `M${points.at(-1).x},${points.at(-1).y}l-7,-4v8z` });

  const data = [...layout.boxes].map(([thing, box]) => {
    const isUnfolded = scene.units.get(thing)?.length > 0;
    const mark = marks && (thing.type === "pipeline" ? !isUnfolded && summaryMark(thing, marks) : marks.get(thing));
    return { thing, box, mark, isUnfolded, ...linesOf(thing, mark, box.width) };
  });
  const shapes = fresh("#shapes", "g", data).attr({
    class: ({ thing, mark, isUnfolded }) => classes(
      "shape", thing.type, emphasis(mark?.tone), mark?.doubtful && "doubtful", mark?.steered && "steered",
      isUnfolded && "unfolded", thing === state.thing && "selected",
    ),
    transform: ({ box }) => `translate(${box.x},${box.y})`,
    role: "button",
    tabindex: -1,
    "data-id": ({ thing }) => thing.id,
    "aria-label": ({ thing, mark }) => `${thing.type} ${thing.name} ${mark?.note || mark?.tone || ""}`,
    "aria-expanded": ({ thing, isUnfolded }) => (thing.type === "pipeline" ? isUnfolded : null),
  });
  drawBodies(shapes);
  drawToggles(shapes.filter(({ thing }) => thing.type === "pipeline"));
  drawUndrawnNeighbours(shapes.filter(({ thing }) => scene.units.has(thing)), scene);
}

function drawBodies(shapes) {
  const width = ({ box }) => box.width;
  const rx = ({ thing }) => (thing.type === "dataset" ? 14 : 6);
  shapes.append("title").text(({ thing, mark }) => [thing.id, mark?.note].filter(Boolean).join("\n"));
  shapes.append("rect")
    .attr({ class: "ring", x: -4, y: -4, rx: 9, width: (shape) => width(shape) + 8, height: SHAPE.height + 8 });
  shapes.append("rect").attr({ class: "body", rx, width, height: SHAPE.height });
  shapes.filter(({ thing }) => thing.type !== "pipeline")
    .append("rect").attr({ class: "stripe", x: 5, y: 10, rx: 2, width: 4, height: SHAPE.height - 20 });
  const x = ({ thing }) => SHAPE.padding + (thing.type === "pipeline" ? SHAPE.toggle - 2 : 1);
  shapes.append("text").attr({ class: "title", x, y: 18 }).text(({ title }) => title);
  shapes.append("text").attr({ class: "subtitle", x, y: 33 }).text(({ subtitle }) => subtitle);
}

function drawToggles(pipelines) {
  const toggles = pipelines.append("g").attr({ class: "toggle", transform: "translate(9,11)" });
  toggles.append("rect").attr({ width: 20, height: 20, rx: 4 });
  toggles.append("path").attr("d", ({ isUnfolded }) => (isUnfolded ? "M5,10h10" : "M5,10h10M10,5v10"));
}

/** A unit says how many of its neighbours belong in the picture and are not in it. */
function drawUndrawnNeighbours(units, scene) {
  const isMissing = (unit) => scene.wanted.has(unit) && !scene.units.has(unit);
  for (const side of ["before", "after"]) {
    const count = ({ thing }) => [...thing[side]].filter(isMissing).length;
    const text = (shape) => `+${numeral(count(shape))}`;
    const width = (shape) => textWidth(text(shape), FONTS.subtitle) + 8;
    const left = (shape) => (side === "before" ? 5 : shape.box.width - 5 - width(shape));
    const badges = units.filter(count).append("g")
      .attr({ class: "beyond", transform: (shape) => `translate(${left(shape)},-10)` });
    badges.append("rect").attr({ width, height: 14, rx: 7 });
    badges.append("text").attr({ x: 4, y: 11 }).text(text);
  }
}

function drawLegend({ thing, column, tag }, scene) {
  const kinds = ["input", "transformation", "output", "dataset", "exposure", "unresolved"].map((type) => [type, type]);
  const sides = [["upstream", "upstream"], ["downstream", "downstream"], ["both", "both, in a cycle"]];
  const lineage = column ? [...sides, ["steered", "only steering, as in a join"], ["doubtful", "uncertain"]] : sides;
  const items = tag ? Object.entries(TAG_NOTES) : thing ? lineage : kinds;
  if (scene.units.size < scene.wanted.size) items.push(["plain", "+n: neighbours on that side that are not drawn"]);
  byId("legend").replaceChildren(...items.map(([name, text]) => element("li", { class: name }, text)));
}
