// What the views that list matches share: the player, and the matches beside it.
//
// Each such view is a mode, with these fields. Those in brackets may be left out.
//
//   work                       the element whose place the player takes
//   (below)                    an element under either
//   headline(results, camera)  the title of the side panel; `results` may be null
//   advice(results, camera)    what stands above the cards
//   (signals)                  others on which those two depend
//   (intro)                    an element for the side panel while there are no results
//   (divider)                  the heading of the matches that are not close
//   isScored()                 whether cards show a score
//   (details(match))           what ends a card

import { h, onShortcut } from "../core/dom.js";
import { watch } from "../core/signal.js";
import { view } from "../core/state.js";
import { player } from "../player/player.js";
import { resultsPanel } from "./panel.js";
import { playing, playNeighbour } from "./session.js";

const STEPS = { n: 1, p: -1 };

/** `modes` are by the names of their views. */
export function matchesView(modes) {
  const all = Object.values(modes);
  watch([view, playing], (name, match) => {
    for (const mode of all) {
      mode.work.hidden = mode !== modes[name] || match !== null;
      if (mode.below) mode.below.hidden = mode !== modes[name];
    }
  });
  onShortcut(({ key }) => view.value in modes && key in STEPS && playNeighbour(STEPS[key]));
  const [works, belows] = [all.map(({ work }) => work), all.map(({ below }) => below)];
  return h("div.split", {}, h("div.work", {}, works, player(), belows), resultsPanel(modes));
}
