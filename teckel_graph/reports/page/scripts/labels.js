// The two lines of text on a shape, and the size that they need.

const SHAPE = { height: 42, padding: 14, toggle: 24, widestText: 200, narrowest: 104 };
const pen = document.createElement("canvas").getContext("2d");
const typeface = getComputedStyle(document.documentElement).fontFamily;
const FONTS = { title: `600 13px ${typeface}`, subtitle: `11px ${typeface}` };

function textWidth(text, font) {
  pen.font = font;
  return pen.measureText(text).width;
}

/** Cuts the middle, as long names tend to differ at both ends. */
function fitted(text, font, width) {
  const letters = [...text.replace(/\s+/g, " ")];
  let shown = letters.join("");
  for (let half = Math.min(letters.length >> 1, 40); half > 0 && textWidth(shown, font) > width; half--) {
    shown = `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
  }
  return shown;
}

/** A dataset is called by the end of its location, above the rest. */
function captionOf(thing) {
  if (thing.type === "pipeline") return [thing.name, thing.namespace ?? thing.source];
  const place = thing.type === "dataset" && thing.id.match(/^(.*[^/])\/([^/]+)$/s);
  if (place) return [place[2], place[1]];
  const kind = thing.operation ?? thing.kind ?? [thing.type, thing.format].filter(Boolean).join(" · ");
  return [thing.name, kind];
}

/** Marks have no say in it, so that a selection moves nothing. */
function widthOf(thing) {
  const [title, subtitle] = captionOf(thing);
  const text = Math.max(textWidth(title, FONTS.title), textWidth(subtitle, FONTS.subtitle), SHAPE.narrowest);
  return Math.ceil(Math.min(text, SHAPE.widestText)) + marginsOf(thing);
}

const marginsOf = (thing) => 2 * SHAPE.padding - 4 + (thing.type === "pipeline" ? SHAPE.toggle : 0);

function linesOf(thing, mark, width) {
  const [title, subtitle] = captionOf(thing);
  const room = width - marginsOf(thing);
  return { title: fitted(title, FONTS.title, room), subtitle: fitted(mark?.note || subtitle, FONTS.subtitle, room) };
}
