// What surrounds the views: the tabs, each view's status line, and the storage warning.
import { getElement, renderStatus } from "./dom.js";
import { subscribe } from "./state.js";

subscribe(({ route, statuses, isStorageFull }, previous) => {
  for (const link of document.querySelectorAll("nav a")) {
    const view = link.hash.slice(1);
    link.setAttribute("aria-current", view === route.view ? "page" : "false");
    getElement(`${view}-view`).hidden = view !== route.view;
    if (statuses[view] !== previous.statuses[view]) renderStatus(getElement(`${view}-status`), statuses[view]);
  }
  getElement("storage-warning").hidden = !isStorageFull;
});
