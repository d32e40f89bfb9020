// The shell is imported first, so that a view is shown before it measures or focuses anything.
import "./shell.js";
import "./clue-view.js";
import "./grid-view.js";
import "./passage-view.js";
import { startRouter } from "./router.js";

startRouter();
