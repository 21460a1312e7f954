// Asks the server that the page came from (`serving/page.py`), about the time that the reader has chosen.

class ServerSource {
  isLive = true;
  origin = "Live from teckel-graph.";

  overview() {
    return this.ask("page/overview", { at: state.when });
  }

  /** The pipelines or nodes with these ids, and the target with its pipelines. */
  async graph(id, target, column) {
    return assemble(await this.ask("page/graph", { id, target, column, at: state.when }));
  }

  async tags() {
    return (await this.ask("page/tags", { at: state.when })).tags;
  }

  tagged(tag) {
    return this.ask("page/tagged", { tag, at: state.when });
  }

  async changes(id, revision) {
    return Object.entries(await this.ask("page/changes", { id, revision }));
  }

  async search(words) {
    const { matches, count } = await this.ask("page/search", { words, at: state.when });
    // A column is chosen by its node and its name.
    const ofNode = (id) => id.slice(0, id.lastIndexOf("#"));
    const asChoice = (match) => ({ ...match, id: ofNode(match.id), printedId: ofNode(match.printedId) });
    return { matches: matches.map((match) => (match.type === "column" ? asChoice(match) : match)), count };
  }

  impact(target, column, side, valuesOnly) {
    const flags = { upstream: side === "upstream", values_only: Boolean(column && valuesOnly) };
    return this.ask("api/v1/impact", { target, column, ...flags, at: state.when });
  }

  /** A parameter with a list is repeated, and one without a value is left out. */
  async ask(route, parameters) {
    const given = Object.entries(parameters).flatMap(([key, value]) => [value ?? NONE].flat().map((one) => [key, one]));
    const response = await fetch(`${route}?${new URLSearchParams(given)}`).catch(() => {
      throw new Error("The server cannot be reached. Reload the page to try again.");
    });
    if (response.status === 401) throw new Error("The server has been restarted. Reload the page to sign in again.");
    const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
    if (answer.error) throw new Error([answer.error, ...(answer.candidates ?? NONE)].join("\n"));
    return answer;
  }
}
