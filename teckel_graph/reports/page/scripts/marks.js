// What a choice lights up. A mark has a `tone`, which is a class of the style sheet, and may have a `note`.

const TAG_NOTES = { enters: "declared here", flows: "inherited", removed: "removed here", held: "in columns or readers" };

/** The nodes upstream and downstream of a selection, nearest first, each with `depth` and how a column touches it. */
function lineageOf(thing, column) {
  const starts = thing.type === "pipeline" ? ownNodes(thing) : [thing];
  const side = (next, trace) => {
    const touched = column ? trace(thing, column) : null;
    const found = [...reach(starts, next)].filter(([node, depth]) => depth && (!touched || touched.has(node)));
    return new Map(found.map(([node, depth]) => [node, { depth, ...(touched && touchOf(node, touched.get(node))) }]));
  };
  return {
    starts,
    upstream: side((node) => node.reads, columnUpstream),
    downstream: side((node) => node.readers, columnDownstream),
  };
}

function lineageMarks({ starts, upstream, downstream }, column) {
  const marks = new Map(starts.map((node) => [node, { tone: "chosen", note: column }]));
  for (const [tone, side] of [["upstream", upstream], ["downstream", downstream]]) {
    for (const [node, touch] of side) {
      // Most of a pipeline steers any column of it, which would drown the way that its values take.
      if (tone === "upstream" && touch.steered) continue;
      const note = touch.steered ? "steered by it" : touch.columns?.map(({ name }) => name).join(", ");
      marks.set(node, { tone: marks.has(node) ? "both" : tone, note, doubtful: touch.certain === false });
    }
  }
  return marks;
}

function tagMarks(tag) {
  const has = (tags) => tags?.some((spelling) => lower(spelling) === tag);
  const marks = new Map();
  for (const node of estate.nodes) {
    const columns = isAsset(node) ? [...node.carries, ...node.owns] : NONE;
    const isHeld = has(node.readerTags) || has(node.columnTags) || columns.some((column) => has(column.tags));
    const isRemoved = has(node.removeTags) && node.reads.some((read) => has(read.tags));
    const carried = has(node.declaredTags) ? "enters" : has(node.tags) && "flows";
    const tone = carried || (isRemoved && "removed") || (isHeld && "held");
    const note = tone === "removed" && isHeld ? "removed, but still in columns" : TAG_NOTES[tone];
    if (tone) marks.set(node, { tone, note });
  }
  return marks;
}

/** The tone of the edge along which data flows from one marked node to another, if the choice follows it. */
function toneBetween(from, to) {
  if (!from || !to) return null;
  if (from.tone in TAG_NOTES) return from.tone === "enters" || from.tone === "flows" ? "flows" : "held";
  if (from.tone === "upstream") return to.tone === "downstream" ? null : "upstream";
  return to.tone === "upstream" ? null : to.tone === "chosen" ? from.tone : to.tone;
}

/** One mark for all the nodes of a pipeline. */
function summaryMark(pipeline, marks) {
  const own = pipeline.members.map((node) => marks.get(node)).filter(Boolean);
  if (!own.length) return null;
  const tones = new Set(own.map((mark) => mark.tone));
  const present = ["enters", "flows", "removed", "held"].filter((tone) => tones.has(tone));
  if (present.length) {
    const words = { enters: "declared", flows: "inherited", removed: "removed", held: "in columns" };
    const told = present.filter((tone) => tone !== "held" || !tones.has("flows"));
    const tone = ["removed", "enters", "flows", "held"].find((tone) => tones.has(tone));
    return { tone, note: told.map((tone) => words[tone]).join(", ") };
  }
  if (tones.has("chosen")) return { tone: "chosen" };
  const tone = tones.size > 1 ? "both" : own[0].tone;
  const note = `${own.length} of ${pipeline.members.length} ${tone === "both" ? "on both sides" : tone}`;
  return { tone, note, doubtful: own.every((mark) => mark.doubtful) };
}

/** All that follows from a choice. `marks` is null when nothing is lit, so that nothing is dimmed. */
function highlightOf({ thing, column, tag }) {
  const lineage = thing && lineageOf(thing, column);
  return { lineage, marks: tag ? tagMarks(tag) : lineage ? lineageMarks(lineage, column) : null };
}
