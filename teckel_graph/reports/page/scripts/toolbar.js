// The tag menu, the date and the theme.

const THEME_KEY = "teckel-graph-theme";

function setUpTagMenu(source) {
  const [menu, list] = [byId("tag-menu"), byId("tags")];
  // Finding the tags reads the whole store, so they are asked for only when the menu opens.
  menu.ontoggle = async () => {
    if (!menu.open) return;
    setChildren(list, [element("li", {}, aside("Loading…"))]);
    try {
      const tags = await source.tags();
      const none = state.tag && element("li", {}, link({ tag: null }, "No tag"));
      const rows = tags.map((tag) => element("li", {}, link(choosingTag(tag), tag)));
      setChildren(list, [none, rows.length ? rows : element("li", {}, aside("Nothing has a tag."))]);
    } catch (error) {
      setChildren(list, [element("li", {}, aside(error.message))]);
    }
  };
  menu.onkeydown = (event) => {
    const stops = [...menu.querySelectorAll("summary, a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      menu.open = true;
      stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    } else if (event.key === "Escape" && menu.open) {
      menu.open = false;
      stops[0].focus();
    } else {
      return;
    }
    event.preventDefault();
  };
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, ({ target }) => (menu.open &&= menu.contains(target)), true);
  }
  list.onclick = () => {
    menu.open = false;
    menu.firstElementChild.focus();
  };
}

function setUpDate(source) {
  byId("date").hidden = !source.isLive;
  // While a year is being typed, the field already holds one such as 0002.
  byId("when").onchange = ({ target }) => target.value.startsWith("0") || go({ when: target.value });
}

/** Shows the tag and the time that are chosen. `stamp` is the revision that a past view is of. */
function fillToolbar(stamp, source) {
  byId("tag").textContent = state.tag ? `Tag: ${state.tag}` : "Tags";
  byId("tag").classList.toggle("chosen", Boolean(state.tag));
  byId("home").href = linkTo(choosingTag(null));
  if (document.activeElement !== byId("when")) {
    byId("when").value = /^\d{4}-\d\d-\d\d$/.test(state.when) ? state.when : "";
  }
  const today = source.isLive && link({ when: null }, "Back to today");
  setChildren(byId("past"), stamp ? [`As it was at r${stamp.revision}, ${stamp.time.slice(0, 10)}`, today] : NONE);
}

function setUpTheme() {
  const { dataset } = document.documentElement;
  // A browser may deny a file any storage. The choice then lasts as long as the page.
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  dataset.theme = withStorage((storage) => storage.getItem(THEME_KEY)) ?? "";
  byId("theme").onclick = () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
  };
}
