// Draws a scene: the cards as HTML, over the lines as SVG.

/** Draws the cards to learn their sizes, and then puts everything in its place. Returns the box of the whole. */
function draw(scene, graph) {
  for (const card of scene.cards) card.element = cardElement(card, graph, scene.open);
  setChildren(byId("cards"), scene.cards.map((card) => card.element));
  scene.cards.forEach(measure);
  const frames = layOut(scene, widthInSight);
  for (const card of scene.cards) place(card.element, card.box);
  setChildren(byId("frames"), [...frames].map(([id, box]) => place(frameElement(id, graph, scene.open), box)));

  for (const line of scene.lines) line.element = lineElement(line);
  const strongestLast = [...scene.lines].sort((a, b) => weakness(b) - weakness(a));
  setChildren(byId("lines"), strongestLast.map((line) => line.element));
  if (!state.column) scene.cards.forEach((card) => followOnHover(card, scene));

  const points = scene.lines.flatMap((line) => line.points).map((point) => ({ ...point, width: 0, height: 0 }));
  const boxes = [...scene.cards.map((card) => card.box), ...frames.values(), ...points];
  return boxes.length ? boxAround(boxes) : null;
}

function measure(card) {
  const middleOf = (part) => part.offsetTop + part.offsetHeight / 2 + 1;
  const rows = [...card.element.querySelectorAll(".row")].map((row) => [row.dataset.column, middleOf(row)]);
  card.size = { width: card.element.offsetWidth + 1, height: card.element.offsetHeight };
  card.heights = new Map([[null, middleOf(card.element.firstChild)], ...rows]);
}

function place(part, { x, y, width, height }) {
  Object.assign(part.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return part;
}

function lineElement({ from, to, flags, tone, points }) {
  const curves = d3.pairs(points).map(([a, b]) => `C${(a.x + b.x) / 2},${a.y} ${(a.x + b.x) / 2},${b.y} ${b.x},${b.y}`);
  const [start, end] = [points[0], points.at(-1)];
  // Between titles, a line says only that one reads the other, unless a column is traced.
  const steers = flags & STEERS && state.column;
  const kinds = [tone, steers && "steers", flags & UNCERTAIN && "uncertain", from.key === null && "whole"];
  return svgElement(
    "g",
    {
      class: classes("line", ...kinds),
      "data-from": from.card.node.id,
      "data-from-column": from.key,
      "data-to": to.card.node.id,
      "data-to-column": to.key,
    },
    svgElement("path", { class: "wire", d: `M${start.x},${start.y}${curves.join("")}` }),
    svgElement("path", { class: "head", d: `M${end.x},${end.y}l-6,-3.5v7z` }),
  );
}

/** While the pointer is on a row, the lines that lead to it and from it stand out. */
function followOnHover(card, scene) {
  for (const row of card.element.querySelectorAll(".row")) {
    row.onpointerenter = () => emphasise(scene, linesThrough({ card, key: row.dataset.column }, scene.lines));
    row.onpointerleave = () => emphasise(scene, new Set());
  }
}

function linesThrough(row, lines) {
  const following = (near, far) => {
    const at = ({ card, key }) => lines.filter((line) => key && line[near].card === card && line[near].key === key);
    return reach(at(row), (line) => at(line[far])).keys();
  };
  return new Set([...following("from", "to"), ...following("to", "from")]);
}

function emphasise(scene, lines) {
  byId("lines").classList.toggle("following", lines.size > 0);
  for (const line of scene.lines) line.element.classList.toggle("followed", lines.has(line));
}

function drawLegend({ column }, { cards, lines }) {
  const has = (flag) => lines.some(({ flags }) => flags & flag);
  const roles = Object.keys(ROLE_WORDS).filter((role) => cards.some(({ node }) => roleOf(node, state.tag) === role));
  const types = distinct(cards.map(({ node }) => node.type)).sort();
  const items = [
    ...(state.tag ? roles.map((role) => [`swatch tag-${role}`, ROLE_WORDS[role]]) : NONE),
    ...(state.tag ? NONE : types.map((type) => [`icon ${type}`, typeWord({ type })])),
    ...SIDES.map((side) => lines.some(({ tone }) => tone === side) && [`stroke ${side}`, side]),
    column && has(STEERS) && ["stroke steers", "only steers, as in a filter or a join"],
    has(UNCERTAIN) && ["stroke uncertain", "uncertain"],
    byId("cards").querySelector(".steps") && ["icon pipeline", "pipeline: click it for its steps"],
    byId("cards").querySelector(".formula") && ["formula", "computed", "ƒ"],
    byId("cards").querySelector(".checks") && ["checked", "has checks", "✓"],
  ];
  setChildren(byId("legend"), items.filter(Boolean).map(([name, text, sign]) => {
    return element("li", {}, element("span", { class: name }, sign), text);
  }));
}
