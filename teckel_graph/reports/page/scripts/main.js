// Shows the state, and turns clicks and keys into changes of it.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 1.25;
let shown = {};

/** `anchor` is what was clicked, which stays under the pointer unless a new picture can be shown whole. */
function show(anchor) {
  const hadFocus = canvas.contains(document.activeElement);
  const before = anchor && shapeFor(anchor)?.querySelector(".body").getBoundingClientRect();
  state = stateOf(location.hash);
  const highlight = highlightOf(state);
  const scene = sceneOf(state, highlight.marks);
  const layout = layOut(scene);
  draw(scene, layout, highlight.marks);
  drawLegend(state, scene);
  showNotice(scene);
  fillPanel(highlight, "hash" in shown);
  if (shown.thing !== state.thing) byId("panel").parentElement.scrollTo(0, 0);
  byId("tag").value = state.tag ?? "";
  document.title = ["Lineage", state.thing?.name, state.column, state.tag].filter(Boolean).join(" · ");

  const current = [anchor, state.thing, state.thing?.unit, scene.seed].map(shapeFor).find(Boolean);
  makeCurrent(current ?? shapeElements()[0]);
  const isSamePicture = shown.shapes === layout.boxes.size && isSmall;
  if (!(before && isSamePicture) && fittingScale() >= SCALE.legible) {
    fit();
  } else if (before) {
    const after = current.querySelector(".body").getBoundingClientRect();
    panBy(before.left - after.left, before.top - after.top);
    reveal(current);
  } else {
    fit(SCALE.comfortable, current && datumOf(current).box);
  }
  if (hadFocus) current?.focus({ preventScroll: true });
  shown = { hash: location.hash, thing: state.thing, scene, shapes: layout.boxes.size, marks: highlight.marks };
}

function showNotice(scene) {
  const { text, hasMore } = omissionsOf(scene, state);
  const more = element("button", { onclick: () => go({ room: state.room + 1 }) }, "Show more");
  byId("notice").replaceChildren(...[text, hasMore && state.room < MOST_ROOM && more].filter(Boolean));
}

/** Unfolds the pipelines that are lit, or all that are drawn if none is. */
function unfoldAll() {
  const isDue = (unit) => unit.type === "pipeline" && (!shown.marks || summaryMark(unit, shown.marks));
  go({ open: new Set([...shown.scene.units.keys()].filter(isDue)) });
}

function clear() {
  go(state.column ? { column: null } : state.thing ? { thing: null, room: 1 } : { tag: null, room: 1 }, state.thing);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function onClick(event) {
  const shape = event.target.closest(".shape");
  if (!shape || event.defaultPrevented) return; // D3 prevents the click that ends a drag
  const { thing } = datumOf(shape);
  go(event.target.closest(".toggle") ? toggling(thing) : selecting(thing), thing);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const shape = event.target.closest(".shape");
  const { thing } = shape ? datumOf(shape) : {};
  if (shape && event.key in ARROWS) step(shape, ARROWS[event.key]);
  else if (shape && event.key === "Enter") go(selecting(thing), thing);
  else if (shape && event.key === " ") go(toggling(thing.unit), thing.unit);
  else if (event.key === "/") searchBox.focus();
  else if (event.key === "Escape") clear();
  else if (event.key === "+" || event.key === "=") zoomBy(ZOOM_STEP);
  else if (event.key === "-") zoomBy(1 / ZOOM_STEP);
  else if (event.key === "0") fit();
  else return;
  event.preventDefault();
}

byId("tag").append(...[...estate.tags].map(([value, text]) => element("option", { value }, text)));
byId("written").textContent = `Written by teckel-graph on ${estate.written}.`;
byId("tag").onchange = ({ target }) => go({ tag: target.value, thing: null, column: null, room: 1 });
byId("unfold").onclick = unfoldAll;
byId("fold").onclick = () => go({ open: new Set() });
byId("smaller").onclick = () => zoomBy(1 / ZOOM_STEP);
byId("larger").onclick = () => zoomBy(ZOOM_STEP);
byId("fit").onclick = () => fit();
byId("theme").onclick = switchTheme;
canvas.addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("choice", ({ detail }) => show(detail));
addEventListener("hashchange", () => location.hash !== shown.hash && show());
show();
