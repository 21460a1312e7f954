// The search box, which finds pipelines, tables, steps, exposures and columns.

const TYPING_PAUSE = 200; // in milliseconds, before a server is asked

function setUpSearch(source) {
  const [box, list] = [byId("search"), byId("results")];
  let matches = NONE;
  let active = 0;
  let searched = Promise.resolve();

  async function search() {
    const words = box.value.trim();
    const isCurrent = () => box.value.trim() === words;
    list.setAttribute("aria-busy", true);
    if (source.isLive && words) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE));
    if (!isCurrent()) return;
    const found = await find(words);
    if (!isCurrent()) return;
    matches = found.matches;
    setChildren(list, [matches.map(optionOf), found.remark && element("li", {}, aside(found.remark))]);
    list.setAttribute("aria-busy", false);
    setOpen(words !== "" && document.activeElement === box);
    activate(0);
  }

  async function find(words) {
    if (!words) return { matches: NONE };
    try {
      const { matches: best, count } = await source.search(words);
      const more = count > best.length && `${numeral(count - best.length)} more. Add a word to narrow them.`;
      return { matches: best, remark: count ? more : "Nothing matches." };
    } catch (error) {
      return { matches: NONE, remark: error.message };
    }
  }

  function optionOf(match, index) {
    const onmousedown = (event) => {
      event.preventDefault();
      choose(match);
    };
    const id = match.printedId ?? match.id;
    return element(
      "li",
      { role: "option", id: `result-${index}`, class: "listed", onmousedown },
      element("span", { class: `icon ${match.type}` }),
      captionOf(match).title,
      aside(match.type === "column" ? `column of ${id}` : dotted(typeWord(match), id)),
    );
  }

  function setOpen(isOpen) {
    list.hidden = !isOpen;
    box.setAttribute("aria-expanded", isOpen);
  }

  function activate(index) {
    active = (index + matches.length) % matches.length;
    matches.forEach((_, each) => list.children[each].setAttribute("aria-selected", each === active));
    box.setAttribute("aria-activedescendant", matches.length ? `result-${active}` : "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function choose(match) {
    if (!match) return;
    box.value = "";
    canvas.focus();
    go(selecting(match.id, match.type === "column" ? match.name : null));
  }

  box.oninput = box.onfocus = () => {
    searched = search();
  };
  box.onblur = () => setOpen(false);
  box.onkeydown = (event) => {
    if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else if (event.key === "Enter") searched.then(() => choose(matches[active]));
    else if (event.key === "Escape") box.blur();
    else return;
    event.preventDefault();
  };
}
