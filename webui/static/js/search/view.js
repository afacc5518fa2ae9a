// The search view: the stage or the player, the histogram, and the results beside them.

import { h, isTyping } from "../core/dom.js";
import { view } from "../core/state.js";
import { player } from "../player/player.js";
import { editor } from "./editor.js";
import { histogram } from "./histogram.js";
import { resultsPanel } from "./results.js";
import { playNeighbour, startSearching } from "./session.js";
import { followLikedTrack } from "./shapes.js";

const STEPS = { n: 1, p: -1 };

export function searchView() {
  startSearching();
  followLikedTrack();
  document.addEventListener("keydown", (event) => {
    const isPlain = !(event.ctrlKey || event.metaKey || isTyping(event));
    if (view.value === "search" && isPlain && event.key in STEPS) playNeighbour(STEPS[event.key]);
  });
  return h("div.split", {}, h("div.work", {}, editor(), player(), histogram()), resultsPanel());
}
