// Origin × destination × interval. Each number leads to its clips.

import { address, download, post } from "../core/api.js";
import { places } from "../core/camera-data.js";
import { fill, h, refill } from "../core/dom.js";
import { counted, sentence } from "../core/format.js";
import { intervalFilter, intervalName, tickName } from "../core/intervals.js";
import { latestOnly, Signal, watch } from "../core/signal.js";
import { addressOf, query, view } from "../core/state.js";
import { button, notice, select, table } from "../core/widgets.js";
import { tripText } from "../search/conditions.js";
import { filterChips, filterMenu, filtersOf } from "../search/filters.js";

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
    body.ariaBusy = true;
    const content = await post("/counts", asked()).then(tableOf, refusal);
    if (!isStale()) fill(body, content).ariaBusy = false;
  });
  watch([view, query, places, interval], (shown, current, all) => {
    if (shown !== "counts") return;
    refill(chips, filterChips(current));
    csv.disabled = all.length === 0;
    if (all.length) count();
    else
      fill(
        body,
        notice("counts", "Nothing to count yet", "The table appears as soon as there is a place."),
      );
  });
  return h("section.tallies", { "aria-label": "Counts" }, bar, body);
}

function refusal(error) {
  return notice("alert", "This cannot be counted", sentence(error.message));
}

function tableOf(counts) {
  const { intervals, dated, time_zone: zone, trips, crossings, undated } = counts;
  const rows = [
    ...crossings.map((each) => [crossingText(each), { line: each.line, crossing: each.way }, each]),
    ...trips.map(({ origin, destination, ...each }) => [
      tripText({ origin, destination }),
      { trip: { origin, destination } },
      each,
    ]),
  ];
  const most = rows.reduce((top, [, , each]) => Math.max(top, ...each.counts), 1);
  const headings = [
    "Way",
    "Total",
    ...intervals.map(({ start }) => tickName(start, intervals, dated, zone)),
  ];
  const notes = [
    "Blank intervals have no footage. “Elsewhere” is a track that began or ended at none of the places.",
    undated > 0 && ` ${counted(undated, "undated track")} count in the totals only.`,
  ];
  return [
    table(
      "Table of counts",
      headings,
      rows.map((row) => rowOf(counts, most, ...row)),
    ),
    h("small", {}, notes),
  ];
}

function crossingText({ line, way, wrong_way: isWrong }) {
  const [from, to] = places.value.find(({ name }) => name === line)?.line ?? [
    [0, 0],
    [1, 0],
  ];
  const turns =
    Math.atan2(to[1] - from[1], to[0] - from[0]) / (2 * Math.PI) +
    (way === "left_to_right" ? 0.25 : 0.75);
  return `Across ${line} ${"→↘↓↙←↖↑↗"[Math.round(turns * 8 + 8) % 8]}${isWrong ? " the wrong way" : ""}`;
}

function rowOf(
  { intervals, dated, time_zone: zone },
  most,
  text,
  condition,
  { total, counts, wrong_way: isWrong },
) {
  const link = (count, when, narrowing) => {
    const href = addressOf("search", { ...filtersOf(query.value), ...condition, ...narrowing });
    return count
      ? h("a", { href, "aria-label": `${text}, ${when}: ${count}` }, count.toLocaleString("en"))
      : count;
  };
  const cell = (count, n) => {
    const content =
      count &&
      link(count, intervalName(intervals[n], dated, zone), intervalFilter(intervals[n], dated));
    const element = h("td", { class: count === null && "gap" }, content);
    element.style.setProperty("--share", count / most);
    return element;
  };
  const heading = h("th", { scope: "row", class: isWrong && "problem" }, text);
  return h("tr", {}, heading, h("td.total", {}, link(total, "in all", {})), counts.map(cell));
}
