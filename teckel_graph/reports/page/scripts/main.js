// Shows the state whenever the address changes, and turns keys into changes of it.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 1.25;
const QUICK_LAYOUT_CARDS = 25;
const EMPTY_SCENE = { cards: NONE, lines: NONE, open: NONE };

const panelPlaces = new Map(); // by question, so that Back returns to the same place in a list
let shown = { scene: EMPTY_SCENE };
let latestRequest = 0;
let touchedId = null; // of the card that the reader last acted on

const questionOf = ({ at, column, about, tag }) => JSON.stringify([at, column, about, tag]);

async function show() {
  const request = ++latestRequest;
  state = stateOf(location.hash);
  if (!location.hash && source.start) Object.assign(state, source.start);
  byId("main").setAttribute("aria-busy", true);
  let view = null;
  let scene = EMPTY_SCENE;
  let error = null;
  try {
    view = await viewOf(source);
    if (request === latestRequest) scene = sceneOf(view);
    if (scene.cards.length > QUICK_LAYOUT_CARDS) await nextPaint();
  } catch (caught) {
    [view, error] = [null, caught];
  }
  if (request !== latestRequest) return;

  const hadFocus = document.activeElement;
  const [wasInPicture, wasInPanel] = [canvas.contains(hadFocus), byId("panel").contains(hadFocus)];
  const whole = showPicture(view, scene, wasInPicture);
  showPanel(view ? panelOf(view, source) : errorPanel(error));
  // The link that was followed is gone, and the keyboard should not have to start over.
  if (wasInPanel) (byId(hadFocus.id) ?? byId("panel")).focus({ preventScroll: true });
  fillToolbar(view?.stamp, source);
  document.title = dotted("Lineage", view?.thing && captionOf(view.thing).title, view?.column, state.tag);
  shown = { state, view, scene, whole };
  byId("main").dataset.shows = location.hash;
  byId("main").setAttribute("aria-busy", false);
}

/** Lets the browser draw the progress bar before a long layout holds it up. */
const nextPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** Draws the scene and chooses what is in sight. Returns the box of the whole. */
function showPicture(view, scene, takesFocus) {
  const touchedIn = ({ cards }) => cards.find((card) => card.node.id === touchedId);
  const before = touchedIn(shown.scene)?.element.getBoundingClientRect();
  showNotice(view, scene);
  const whole = draw(scene, view?.graph);
  drawLegend(view ?? {}, scene);
  const touched = touchedIn(scene);
  const current = touched ?? scene.chosen ?? scene.cards[0];
  makeCurrent(scene.cards, current, takesFocus);

  // Where only one card has changed, it stays under the pointer.
  const samePicture = (each) => hashOf({ ...each, about: null, wide: NONE });
  if (before && touched && samePicture(shown.state) === samePicture(state)) {
    const after = touched.element.getBoundingClientRect();
    panBy(before.left - after.left, before.top - after.top);
  } else if (whole) {
    fitLegibly(whole, (touched ?? scene.chosen)?.box);
  }
  touchedId = null;
  return whole;
}

/** Says what the picture leaves out. */
function showNotice(view, { cards, cardsDue }) {
  const isCut = view && view.drawn.length < view.due;
  const steering = view?.undrawnSteering;
  const which = view?.thing ? "the nearest " : "";
  const sentences = [
    isCut && `The picture has ${which}${numeral(view.drawn.length)} of ${counted(view.due, "pipeline")}.`,
    steering && `${counted(steering, "table")} upstream only steer this column, and are not drawn.`,
    cards.length < cardsDue && `It shows ${numeral(cards.length)} of ${counted(cardsDue, "card")}.`,
  ].filter(Boolean);
  const rest = view?.pipelines ? "Search finds everything." : "The lists are complete.";
  const more = state.size < LARGEST_SIZE && link({ size: 2 * state.size }, "Draw more");
  setChildren(byId("notice"), sentences.length ? [[...sentences, rest].join(" "), more] : NONE);
}

function showPanel(parts) {
  if (shown.state) panelPlaces.set(questionOf(shown.state), placeInPanel());
  setChildren(byId("panel"), parts);
  returnToPlace(panelPlaces.get(questionOf(state)));
}

/** Ends the innermost choice: the details on a trace, the column, the selection, and then the tag. */
function stepBack() {
  if (state.about) go({ about: null });
  else if (state.column) go(selecting(state.at));
  else if (state.at) go(selecting(null));
  else go(choosingTag(null));
}

function toggleSteps({ frame, makers, node }) {
  const id = frame ?? makers[0] ?? node.pipelineIds[0];
  if (id) go({ open: toggled(shown.scene.open, id) });
}

function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || isTyping) return;
  const card = shown.scene.cards.find((each) => each.element.contains(event.target));
  if (card && event.key in ARROWS) moveFocus(shown.scene.cards, card, ARROWS[event.key]);
  else if (card && event.key === " ") toggleSteps(card);
  else if (event.key === "/") byId("search").focus();
  else if (event.key === "Escape") stepBack();
  else if (event.key === "+" || event.key === "=") zoomBy(ZOOM_STEP);
  else if (event.key === "-") zoomBy(1 / ZOOM_STEP);
  else if (event.key === "0") fitAll();
  else return;
  event.preventDefault();
}

function fitAll() {
  if (shown.whole) fit(shown.whole);
}

function refit() {
  const { whole, scene } = shown;
  if (whole) fitLegibly(whole, scene.chosen?.box);
}

setUpTheme();
const held = byId("content").textContent;
const source = held ? new FileSource(await unpack(held)) : new ServerSource();
setUpSearch(source);
setUpTagMenu(source);
setUpDate(source);
byId("origin").textContent = source.origin;
byId("unfold").onclick = () => go({ open: shown.view?.drawn });
byId("fold").onclick = () => go({ open: NONE });
byId("smaller").onclick = () => zoomBy(1 / ZOOM_STEP);
byId("larger").onclick = () => zoomBy(ZOOM_STEP);
byId("fit").onclick = fitAll;
for (const type of ["click", "keydown"]) {
  canvas.addEventListener(type, ({ target, key }) => {
    if (!key || key === " ") touchedId = target.closest(".card")?.dataset.id ?? null;
  });
}
addEventListener("keydown", onKey);
addEventListener("resize", refit);
addEventListener("hashchange", show);
show();
