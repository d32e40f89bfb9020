// Keeps `state.route` and the browser's history in step.
import { formatPattern, parsePattern } from "./patterns.js";
import { state, updateState } from "./state.js";

const VIEWS = ["clue", "grid", "passage"];
const SAME_EDIT_MS = 2000;
let lastEditTime = -Infinity;

function parseRoute(address) {
  const url = new URL(address);
  const getParameter = (name) => url.searchParams.get(name) ?? "";
  return {
    view: VIEWS.find((view) => url.hash === `#${view}`) ?? VIEWS[0],
    clue: getParameter("q"),
    ...parsePattern(getParameter("p")),
    pos: getParameter("pos"),
    puzzle: getParameter("puzzle"),
  };
}

function formatRoute(route) {
  const fields = { q: route.clue, p: formatPattern(route), pos: route.pos, puzzle: route.puzzle };
  const query = new URLSearchParams(Object.entries(fields).filter(([, text]) => text));
  return location.pathname + (query.size ? `?${query}` : "") + (route.view === VIEWS[0] ? "" : `#${route.view}`);
}

export function navigate(changes, { replaces = false } = {}) {
  const route = { ...state.route, ...changes };
  const isSameAddress = formatRoute(route) === formatRoute(state.route);
  lastEditTime = -Infinity;
  try {
    history[replaces || isSameAddress ? "replaceState" : "pushState"](route, "", formatRoute(route));
  } catch {
    // Safari limits the rate of history changes. The next one catches up.
  }
  updateState({ route });
}

/** A run of keystrokes makes one history entry. A pause, or another clue, starts the next. */
export function editQuery(changes) {
  const [before, after] = [state.route.clue, changes.clue ?? state.route.clue];
  const isContinued = before.slice(0, 1) === after.slice(0, 1);
  navigate(changes, { replaces: isContinued && performance.now() - lastEditTime < SAME_EDIT_MS });
  lastEditTime = performance.now();
}

export function startRouter() {
  const readRoute = () => {
    lastEditTime = -Infinity;
    updateState({ route: history.state?.view ? history.state : parseRoute(location.href) });
  };
  addEventListener("popstate", readRoute);
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#'], a[href^='?']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { view, puzzle, ...query } = parseRoute(link.href);
    navigate(link.getAttribute("href").startsWith("#") ? { view } : query);
  });
  readRoute();
}
