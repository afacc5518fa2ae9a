// The counts view: named lines and areas, and the table of what passed between them.

import { h } from "../core/dom.js";
import { placeEditor, placeList } from "./places.js";
import { countsTable } from "./table.js";

export function countsView() {
  return h("div.counts", {}, placeEditor(), placeList(), countsTable());
}
