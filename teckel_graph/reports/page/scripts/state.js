// What the reader has chosen. It lives in the address, so that each selection has a link and Back works.

/** `thing` is a node or a pipeline, and `open` holds the unfolded pipelines. `lost` is an id that the page lacks. */
function stateOf(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const id = hash.length > 1 ? given.get("at") : estate.start;
  const thing = estate.things.get(id);
  // A selection is shown unfolded, unless its link says what is.
  const open = given.has("open") ? given.getAll("open").map((id) => estate.things.get(id)) : [thing?.unit];
  return {
    thing,
    lost: thing ? null : id,
    column: thing?.owns ? given.get("column") : null,
    tag: given.get("tag") && lower(given.get("tag")),
    open: new Set(open.filter((unit) => unit?.type === "pipeline")),
    room: Math.min(Math.max(Math.trunc(Number(given.get("room"))) || 1, 1), MOST_ROOM),
  };
}

function hashOf({ thing, column, tag, open, room }) {
  const pairs = [["at", thing?.id], ["column", column], ["tag", tag], ["room", room > 1 && room]].filter(([, v]) => v);
  pairs.push(...[...open].map((pipeline) => ["open", pipeline.id]));
  if (thing && !open.size) pairs.push(["open", ""]);
  return `#${new URLSearchParams(pairs).toString().replace(/%2F/g, "/").replace(/%3A/g, ":") || "map"}`;
}

/** How many times the usual number of pipelines "Show more" can lead to. Beyond it, a layout takes too long. */
const MOST_ROOM = 4;
let state = stateOf(location.hash);

const linkTo = (changes) => hashOf({ ...state, ...changes });

/** The changes that select a node or a pipeline, or trace one column of a node. */
function selecting(thing, column = null) {
  const open = new Set(state.open);
  if (thing.unit !== thing) open.add(thing.unit);
  return { thing, column, open, room: 1, tag: column ? null : state.tag };
}

function toggling(pipeline) {
  const open = new Set(state.open);
  if (!open.delete(pipeline)) open.add(pipeline);
  return { open };
}

/** `anchor` is the node or pipeline that the reader acted on in the picture. */
function go(changes, anchor) {
  location.hash = linkTo(changes);
  dispatchEvent(new CustomEvent("choice", { detail: anchor }));
}
