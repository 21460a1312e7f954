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
    if (this.scope) gaps.push({ message: `This page holds only the lineage of ${this.scope}, and the tag may be elsewhere.` });
    return { rows, reads, gaps, at: this.held.at };
  }

  changes(ids) {
    return ids.filter((id) => Object.hasOwn(this.held.changes, id)).map((id) => [id, this.held.changes[id]]);
  }

  search(words) {
    this.index ??= searchIndex(this.whole);
    return searchIn(this.index, words);
  }

  impact(id, column, side) {
    const thing = this.whole.things.get(id);
    if (!thing) throw new Error(`The link names ${id}, which is not in this page.`);
    const depths = nodesOnSide(this.whole, thing, side);
    const answer = { target: id, nodes: [], checks: [], gaps: [...this.held.gaps], at: this.held.at };
    let reached = [...depths.keys()];
    if (column) {
      reached = this.addColumnAnswer(answer, thing, column, side, depths);
    } else {
      answer.nodes = reached.map((node) => ({ ...this.row(node), depth: depths.get(node) }));
      answer.checks = this.checks(reached.flatMap((node) => node.allChecks ?? NONE));
    }
    answer.nodes = answer.nodes.filter((row) => row.depth > 0).sort((a, b) => a.depth - b.depth || (a.id < b.id ? -1 : 1));
    answer.consumers = side === "upstream" ? NONE : reached.flatMap((node) => this.consumers(node, depths));
    if (reached.some((node) => this.leadsOut(node, side))) {
      answer.gaps.push({ message: `This page holds only the lineage of ${this.scope}, and there is more ${side}.` });
    }
    return answer;
  }

  /** Fills in what `impact --column` says, and returns the nodes that the column touches. */
  addColumnAnswer(answer, node, column, side, depths) {
    const starts = isNode(node) ? tracedColumns(node, column) : NONE;
    if (!starts.length) throw new Error(`${node.id} has no column '${column}'.`);
    if (!columnsCalled(node, column).length) {
      answer.gaps.push({ message: `No file names a column '${column}' here, so it is traced as one of the others.` });
    }
    const touches = columnsOnSide(node, starts, side);
    const byNode = [...touchesByNode(touches, side)].filter(([each]) => depths.has(each));
    answer.column = column;
    answer.nodes = byNode.map(([each, { certain, steered }]) => {
      return { ...this.row(each), depth: depths.get(each), certain, steered };
    });
    answer.columns = byNode.filter(([each]) => isStep(each)).flatMap(([each, { columns }]) => {
      const flowing = grouped(columns.filter((own) => touches.get(own).flows), (own) => own.name);
      return [...flowing].map(([name, own]) => {
        return { asset: each.id, column: name, certain: own.some((one) => touches.get(one).certain) };
      });
    });
    const checked = [...touches.keys()].filter((each) => side === "downstream" || !isNode(each));
    answer.checks = this.checks(checked.flatMap((each) => each.checks ?? NONE));
    return byNode.map(([each]) => each);
  }

  row({ id, name, type, owner, pipelineIds }) {
    return { id, name, type, owner, pipelines: pipelineIds };
  }

  checks(ids) {
    return distinct(ids).sort().map((id) => this.whole.checks.get(id));
  }

  consumers(exposure, depths) {
    if (!exposure.consumer || !depths.get(exposure)) return NONE;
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
