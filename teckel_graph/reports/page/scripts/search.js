// The search box, which finds pipelines, assets, datasets, exposures and columns.

const MOST_RESULTS = 40;
const [searchBox, resultList] = [byId("search"), byId("results")];
let searchIndex;
let results = [];
let activeResult = 0;

function buildIndex() {
  const things = [...estate.things.values()].map((thing) => {
    const [name, id] = [lower(thing.name), lower(thing.id)];
    return { thing, name: thing.type === "dataset" ? lower(captionOf(thing)[0]) : name, text: `${name} ${id}` };
  });
  const columns = estate.columns.filter((column) => !column.unknown).map(({ asset, name, key }) => {
    return { thing: asset, column: name, name: key, text: `${lower(asset.name)}.${key}` };
  });
  return [...things, ...columns];
}

/** All that holds every word. A whole name comes first, then the start of one, then a part of one. */
function find(query) {
  const words = lower(query).split(/\s+/).filter(Boolean);
  if (!words.length) return [];
  const ranks = [[], [], [], []];
  for (const item of (searchIndex ??= buildIndex())) {
    if (!words.every((word) => item.text.includes(word))) continue;
    const isExact = words.includes(item.name) || (!item.column && item.thing.id === query.trim());
    const isStart = words.some((word) => item.name.startsWith(word));
    ranks[isExact ? 0 : isStart ? 1 : words.some((word) => item.name.includes(word)) ? 2 : 3].push(item);
  }
  return ranks.flat();
}

function showResults() {
  const found = find(searchBox.value);
  results = found.slice(0, MOST_RESULTS);
  const options = results.map((result, index) => {
    const { thing, column } = result;
    const onmousedown = (event) => {
      event.preventDefault();
      choose(result);
    };
    return element(
      "li", { role: "option", id: `result-${index}`, class: column ? "column" : thing.type, onmousedown },
      column ?? thing.name,
      element("small", {}, column ? `column of ${thing.id}` : distinct([thing.type, thing.id]).join(" · ")),
    );
  });
  const left = found.length - results.length;
  const remark = left ? `${numeral(left)} more. Add a word to narrow them.` : !found.length && "Nothing matches.";
  resultList.replaceChildren(...options, ...(remark ? [element("li", {}, element("small", {}, remark))] : NONE));
  setResultsOpen(searchBox.value.trim() !== "");
  activate(0);
}

function setResultsOpen(isOpen) {
  resultList.hidden = !isOpen;
  searchBox.setAttribute("aria-expanded", isOpen);
}

function activate(index) {
  activeResult = (index + results.length) % results.length;
  results.forEach((_, each) => resultList.children[each].setAttribute("aria-selected", each === activeResult));
  searchBox.setAttribute("aria-activedescendant", results.length ? `result-${activeResult}` : "");
  resultList.children[activeResult]?.scrollIntoView({ block: "nearest" });
}

function choose({ thing, column }) {
  searchBox.value = "";
  showResults();
  go(selecting(thing, column));
  shapeFor(thing).focus({ preventScroll: true });
}

searchBox.addEventListener("input", showResults);
searchBox.addEventListener("focus", showResults);
searchBox.addEventListener("blur", () => setResultsOpen(false));
searchBox.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown" || event.key === "ArrowUp") activate(activeResult + (event.key === "ArrowUp" ? -1 : 1));
  else if (event.key === "Enter" && results.length) choose(results[activeResult]);
  else if (event.key === "Escape") searchBox.blur();
  else return;
  event.preventDefault();
});
