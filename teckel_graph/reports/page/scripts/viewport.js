// Panning, zooming, and moving among the shapes by keyboard.

const SCALE = { least: 0.05, legible: 0.7, comfortable: 0.85, natural: 1.25, most: 2.5 };
const MARGIN = 36;
const canvas = byId("canvas");
const zoom = d3.behavior.zoom().scaleExtent([SCALE.least, SCALE.most]).on("zoom", () => {
  byId("scene").setAttribute("transform", `translate(${zoom.translate()}) scale(${zoom.scale()})`);
});
d3.select(canvas).call(zoom).on("dblclick.zoom", null);

const shapeElements = () => [...byId("shapes").children];
const datumOf = (shape) => d3.select(shape).datum();
const shapeFor = (thing) => shapeElements().find((shape) => datumOf(shape).thing === thing);
const centreOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

function look(scale, translation) {
  zoom.scale(scale).translate(translation).event(d3.select(canvas));
}

/** The scale at which the whole scene is in sight. */
function fittingScale() {
  const [all, screen] = [byId("scene").getBBox(), canvas.getBoundingClientRect()];
  const scale = Math.min((screen.width - MARGIN) / all.width, (screen.height - MARGIN) / all.height);
  return Math.max(Math.min(scale, SCALE.natural), SCALE.least);
}

/** Shows the whole scene, or at a larger scale as much as fits around the box `focus`. */
function fit(scale = fittingScale(), focus = undefined) {
  const [all, screen] = [byId("scene").getBBox(), canvas.getBoundingClientRect()];
  const along = (start, length, room, centre) => {
    const [first, last] = [MARGIN / 2 - start * scale, room - MARGIN / 2 - (start + length) * scale];
    if (first <= last + 1) return (first + last) / 2;
    return centre === undefined ? first : Math.min(first, Math.max(last, room / 2 - centre * scale));
  };
  const [x, y] = focus ? centreOf(focus) : NONE;
  look(scale, [along(all.x, all.width, screen.width, x), along(all.y, all.height, screen.height, y)]);
}

function zoomBy(factor) {
  const scale = Math.min(Math.max(zoom.scale() * factor, SCALE.least), SCALE.most);
  const { width, height } = canvas.getBoundingClientRect();
  const kept = (middle, axis) => middle - ((middle - zoom.translate()[axis]) * scale) / zoom.scale();
  look(scale, [kept(width / 2, 0), kept(height / 2, 1)]);
}

function panBy(x, y) {
  look(zoom.scale(), [zoom.translate()[0] + x, zoom.translate()[1] + y]);
}

/** Pans as little as will bring a shape into sight, its start above all. */
function reveal(shape) {
  const [box, screen] = [shape.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const shift = (start, end) => Math.max(screen[start] + 8 - box[start], Math.min(0, screen[end] - 8 - box[end]));
  panBy(shift("left", "right"), shift("top", "bottom"));
}

/** The picture is one stop of the Tab key, at this shape. */
function makeCurrent(shape) {
  for (const other of shapeElements()) other.tabIndex = other === shape ? 0 : -1;
}

/** Moves the focus to the nearest shape in a direction. */
function step(shape, [dx, dy]) {
  // An unfolded pipeline is as wide as its frame, so it counts as standing at its title.
  const placeOf = (each) => {
    const { box, isUnfolded } = datumOf(each);
    return isUnfolded ? [box.x, box.y] : centreOf(box);
  };
  const [x, y] = placeOf(shape);
  const distance = (other) => {
    const [across, down] = [placeOf(other)[0] - x, placeOf(other)[1] - y];
    const ahead = across * dx + down * dy;
    return ahead > 1 ? ahead + 3 * Math.abs(across * dy + down * dx) : Infinity;
  };
  const candidates = shapeElements().filter((other) => distance(other) < Infinity);
  const [next] = candidates.sort((a, b) => distance(a) - distance(b));
  if (!next) return;
  makeCurrent(next);
  next.focus({ preventScroll: true });
  reveal(next);
}
