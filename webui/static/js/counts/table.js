// Asking for counts: the interval, the filters and the download.

import { address, download, post } from "../core/api.js";
import { places } from "../core/camera-data.js";
import { fill, h, refill } from "../core/dom.js";
import { latestOnly, Signal, watch } from "../core/signal.js";
import { query, view } from "../core/state.js";
import { button, notice, refusal, select } from "../core/widgets.js";
import { filterChips } from "../filters/chips.js";
import { filtersOf } from "../filters/fields.js";
import { filterMenu } from "../filters/form.js";
import { grid } from "./grid.js";

const INTERVALS = [
  ["", "Automatic"],
  [10, "10 seconds"],
  [60, "1 minute"],
  [300, "5 minutes"],
  [900, "15 minutes"],
  [3600, "1 hour"],
  [86_400, "1 day"],
];

export function countsTable() {
  const interval = new Signal();
  const asked = () => ({ ...filtersOf(query.value), interval_seconds: interval.value });
  const onchange = ({ target }) => (interval.value = Number(target.value) || null);
  const chips = h("div.chips");
  const body = h("div.body");
  const csv = button("download", "CSV", () => download(address("/counts.csv"), asked()));
  const intervals = h(
    "label.row.push",
    {},
    h("span.quiet", {}, "Interval"),
    select(INTERVALS, "", { onchange }),
  );
  const bar = h("div.row", {}, h("h2", {}, "Counts"), chips, intervals, filterMenu(), csv);

  const count = latestOnly(async (_, isStale) => {
    const filters = filtersOf(query.value);
    body.ariaBusy = true;
    const content = await post("/counts", asked()).then(
      (answer) => grid(answer, filters),
      (error) => refusal("This cannot be counted", error.message),
    );
    if (!isStale()) fill(body, content).ariaBusy = false;
  });
  watch([view, query, places, interval], (shown, current, all) => {
    if (shown !== "counts") return;
    refill(chips, filterChips(current));
    csv.disabled = all.length === 0;
    if (all.length) count();
    else {
      fill(
        body,
        notice("counts", "Nothing to count yet", "The table appears as soon as there is a place."),
      );
    }
  });
  return h("section.tallies", { "aria-label": "Counts" }, bar, body);
}
