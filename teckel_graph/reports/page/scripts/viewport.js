// Panning, zooming, and moving among the cards by keyboard.

const SCALE = { least: 0.08, titlesLegible: 0.4, legible: 0.55, comfortable: 0.8, natural: 1.1, most: 2.5 };
const MARGIN = 20;
const canvas = byId("canvas");
const zoom = d3.behavior.zoom().scaleExtent([SCALE.least, SCALE.most]).on("zoom", () => {
  const [x, y] = zoom.translate();
  byId("scene").style.transform = `translate(${x}px, ${y}px) scale(${zoom.scale()})`;
});
d3.select(canvas).call(zoom).on("dblclick.zoom", null);

const centreOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

function look(scale, translation) {
  zoom.scale(scale).translate(translation).event(d3.select(canvas));
}

/** The scale at which all of a box is in sight. */
function fittingScale(whole) {
  const across = (canvas.clientWidth - 2 * MARGIN) / whole.width;
  const down = (canvas.clientHeight - 2 * MARGIN) / whole.height;
  return Math.max(Math.min(across, down, SCALE.natural), SCALE.least);
}

/** Shows the whole at a scale, or if that is too large for it, as much as fits around the box `focus`. */
function fit(whole, scale = fittingScale(whole), focus = whole) {
  const along = (start, length, room, centre) => {
    const [first, last] = [MARGIN - start * scale, room - MARGIN - (start + length) * scale];
    if (first <= last + 1) return (first + last) / 2;
    return Math.min(first, Math.max(last, room / 2 - centre * scale));
  };
  const [x, y] = centreOf(focus);
  const { clientWidth, clientHeight } = canvas;
  look(scale, [along(whole.x, whole.width, clientWidth, x), along(whole.y, whole.height, clientHeight, y)]);
}

/** Shows the whole if it can still be read then, and else the part around `focus`. Without one, titles are enough. */
function fitLegibly(whole, focus) {
  if (fittingScale(whole) >= (focus ? SCALE.legible : SCALE.titlesLegible)) fit(whole);
  else fit(whole, SCALE.comfortable, focus);
}

/** How wide a picture of this height can be, without being shown any smaller. */
function widthInSight(height) {
  const scale = (canvas.clientHeight - 2 * MARGIN) / height;
  return (canvas.clientWidth - 2 * MARGIN) / (scale >= SCALE.legible ? scale : SCALE.comfortable);
}

function zoomBy(factor) {
  const scale = Math.min(Math.max(zoom.scale() * factor, SCALE.least), SCALE.most);
  const kept = (middle, axis) => middle - ((middle - zoom.translate()[axis]) * scale) / zoom.scale();
  look(scale, [kept(canvas.clientWidth / 2, 0), kept(canvas.clientHeight / 2, 1)]);
}

function panBy(x, y) {
  look(zoom.scale(), [zoom.translate()[0] + x, zoom.translate()[1] + y]);
}

/** Pans as little as will bring a card into sight, its start above all. */
function reveal(card) {
  const [box, screen] = [card.element.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const shift = (start, end) => Math.max(screen[start] + 8 - box[start], Math.min(0, screen[end] - 8 - box[end]));
  panBy(shift("left", "right"), shift("top", "bottom"));
}

/** The picture is one stop of the Tab key, at the title of this card. */
function makeCurrent(cards, current, takesFocus) {
  for (const card of cards) card.element.firstChild.tabIndex = card === current ? 0 : -1;
  if (takesFocus) current?.element.firstChild.focus({ preventScroll: true });
}

/** Moves the focus to the nearest card in a direction. */
function moveFocus(cards, card, [dx, dy]) {
  const [x, y] = centreOf(card.box);
  const distance = (other) => {
    const [across, down] = [centreOf(other.box)[0] - x, centreOf(other.box)[1] - y];
    const ahead = across * dx + down * dy;
    return ahead > 1 ? ahead + 3 * Math.abs(across * dy + down * dx) : Infinity;
  };
  const [next] = cards.filter((other) => distance(other) < Infinity).sort((a, b) => distance(a) - distance(b));
  if (!next) return;
  makeCurrent(cards, next, true);
  reveal(next);
}
