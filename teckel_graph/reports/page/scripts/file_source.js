// Answers the page's questions from what the file holds. The answers have the form of the server's.

async function unpack(text) {
  const packed = atob(text);
  const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

class FileSource {
  constructor(held) {
    this.held = held;
    this.whole = assemble(held.graph);
    this.scope = held.target;
    this.start = held.target && selecting(held.target, held.column);
    this.origin = `Written by teckel-graph on ${held.written}.`;
  }

  overview() {
    const { pipelines, counts, gaps, at } = this.held;
    return { pipelines, counts, gaps, at };
  }

  graph() {
    return this.whole;
  }

  tags() {
    return distinct(this.whole.nodes.flatMap((node) => Object.keys(node.tagRoles ?? {}))).sort();
  }

  tagged(tag) {
    const rows = this.whole.nodes.filter((node) => roleOf(node, tag)).map((node) => ({
      ...this.row(node),
      owner: node.owners?.join(", ") ?? node.owner,
      role: roleOf(node, tag),
      kind: node.kind,
      columns: isTable(node) ? rowsOf(node).filter((row) => hasTag(row, tag)).map((row) => row.name) : null,
    }));
    const reads = Object.fromEntries(this.held.pipelines.map((pipeline) => [pipeline.id, pipeline.reads]));
    const gaps = [...this.held.gaps];
    if (this.scope) gaps.push(this.scopeGap("the tag may be elsewhere too"));
    return { rows, reads, gaps, at: this.held.at };
  }

  changes(ids) {
    return ids.filter((id) => Object.hasOwn(this.held.changes, id)).map((id) => [id, this.held.changes[id]]);
  }

  search(words) {
    this.index ??= searchIndex(this.whole);
    return searchIn(this.index, words);
  }

  impact(id, column, side, valuesOnly) {
    const thing = this.whole.things.get(id);
    if (!thing) throw new Error(`The link names ${id}, which is not in this page.`);
    const depths = nodesOnSide(this.whole, thing, side);
    const found = column ? this.columnImpact(thing, column, side, valuesOnly) : this.nodeImpact(depths);
    const reached = [...found.touches.keys()].filter((node) => depths.has(node));
    const nodes = reached
      .filter((node) => depths.get(node) > 0)
      .map((node) => ({ ...this.row(node), depth: depths.get(node), ...found.touches.get(node) }))
      .sort((a, b) => a.depth - b.depth || (a.id < b.id ? -1 : 1));
    const gaps = [...this.held.gaps, ...found.gaps];
    if (reached.some((node) => this.leadsOut(node, side))) gaps.push(this.scopeGap(`there is more ${side}`));
    const exposures = this.whole.among(nodes.map((row) => row.id)).filter((node) => node.consumer);
    const consumers = exposures.flatMap((exposure) => this.consumers(exposure));
    const checks = distinct(found.checkIds).sort().map((check) => this.whole.checks.get(check));
    return { target: id, column, nodes, columns: found.columns, consumers, checks, gaps, at: this.held.at };
  }

  nodeImpact(depths) {
    const nodes = [...depths.keys()];
    const touches = new Map(nodes.map((node) => [node, {}]));
    return { touches, columns: NONE, checkIds: nodes.flatMap((node) => node.allChecks ?? NONE), gaps: NONE };
  }

  columnImpact(node, column, side, valuesOnly) {
    const starts = isNode(node) ? tracedColumns(node, column) : NONE;
    if (!starts.length) throw new Error(`${node.id} has no column '${column}'.`);
    const isNamed = columnsCalled(node, column).length > 0;
    const unnamed = { message: `No file names a column '${column}' here, so it is traced as one of the others.` };

    const touches = columnsOnSide(node, starts, side, valuesOnly);
    const flowing = [...touches.keys()].filter((each) => each.key && isStep(each.node) && touches.get(each).flows);
    const columns = [...grouped(flowing, (each) => JSON.stringify([each.node.id, each.name])).values()].map((same) => {
      return { asset: same[0].node.id, column: same[0].name, certain: same.some((each) => touches.get(each).certain) };
    });
    return {
      touches: touchesByNode(touches, side),
      columns,
      checkIds: touchedOn(touches, side).flatMap((each) => each.checks ?? NONE),
      gaps: isNamed ? NONE : [unnamed],
    };
  }

  scopeGap(consequence) {
    return { message: `This page holds only the lineage of ${this.scope}, and ${consequence}.` };
  }

  row({ id, name, type, owner, pipelineIds }) {
    return { id, name, type, owner, pipelines: pipelineIds };
  }

  consumers(exposure) {
    const named = this.whole.pipelines.filter(({ id, namespace }) => [id, namespace].includes(exposure.consumer));
    const of = { exposure: exposure.id, consumer: exposure.consumer };
    return named.length ? named.map(({ id, owner }) => ({ ...of, pipeline: id, owner })) : [of];
  }

  /** Whether a node has neighbours on one side that the file lacks. */
  leadsOut(node, side) {
    const [held, all] = side === "upstream" ? [node.reads, node.readIds] : [node.readers, node.readerIds];
    return held.length < (all?.length ?? 0);
  }
}
