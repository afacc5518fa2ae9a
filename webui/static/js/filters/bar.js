// The two rows above a view that has no drawing: its own controls with the filters, and their chips.

import { h, refill } from "../core/dom.js";
import { watch } from "../core/signal.js";
import { camera, query } from "../core/state.js";
import { chipRow, filterChips } from "./chips.js";
import { filterMenu } from "./form.js";

export function filterBar(controls, hint) {
  const chips = chipRow();
  watch(
    [query],
    (asked) => camera.value && refill(chips, filterChips(asked), h("p.quiet", {}, hint)),
  );
  return [h("div.row.wrap", {}, controls, h("div.push", {}, filterMenu())), chips];
}
