// The answer of /counts as a table, in which each number is a link to its clips.

import { places } from "../core/camera-data.js";
import { h } from "../core/dom.js";
import { counted } from "../core/format.js";
import { intervalFilter, intervalName, tickName } from "../core/intervals.js";
import { addressOf } from "../core/state.js";
import { table } from "../core/widgets.js";
import { tripText } from "../search/conditions.js";

const ARROWS = "→↘↓↙←↖↑↗";

/** `filters` are those that were counted with. */
export function grid(answer, filters) {
  const { intervals, dated, time_zone: zone, undated } = answer;
  const rows = [...answer.crossings.map(crossingRow), ...answer.trips.map(tripRow)];
  const most = rows.reduce((top, { counts }) => Math.max(top, ...counts), 1);
  const isGap = (n) => intervals[n]?.footage_seconds === 0;
  // A night without footage is one column, not a screen of them.
  const columns = [...intervals.keys()].filter((n) => !(isGap(n) && isGap(n - 1)));

  const link = (row, count, when, narrowing) => {
    const href = addressOf("search", { ...filters, ...row.condition, ...narrowing });
    const label = `${row.text}, ${when}: ${count}`;
    return count && h("a", { href, "aria-label": label }, count.toLocaleString("en"));
  };
  const cell = (row, n) => {
    const [count, interval] = [row.counts[n], intervals[n]];
    const narrowing = intervalFilter(interval, dated, filters);
    const content = count && link(row, count, intervalName(interval, dated, zone), narrowing);
    return h("td", { class: count === null && "gap", style: `--share: ${count / most}` }, content);
  };
  const line = (row) => {
    const heading = h("th", { scope: "row", class: row.wrong_way && "problem" }, row.text);
    const total = h("td.total", {}, link(row, row.total, "in all"));
    return h("tr", {}, [heading, total, ...columns.map((n) => cell(row, n))]);
  };
  const name = (n) =>
    isGap(n) ? "No footage" : tickName(intervals[n].start, intervals, dated, zone);
  const notes = [
    "“Elsewhere” is a track that began or ended at none of the places.",
    undated > 0 && ` The totals include ${counted(undated, "undated track")}.`,
  ];
  const headings = ["Way", "Total", ...columns.map(name)];
  return [table("Table of counts", headings, rows.map(line)), h("small", {}, notes)];
}

function tripRow(counts) {
  const trip = { origin: counts.origin, destination: counts.destination };
  return { ...counts, text: tripText(trip), condition: { trip } };
}

function crossingRow(counts) {
  const { line, way, wrong_way: isWrong } = counts;
  const text = `Across ${line} ${arrowAcross(line, way)}${isWrong ? " the wrong way" : ""}`;
  return { ...counts, text, condition: { line, crossing: way } };
}

/** The way across a line, as it looks on the picture. */
function arrowAcross(name, way) {
  const [from, to] = places.value.find((place) => place.name === name)?.line ?? [];
  if (!from) return "";
  const along = Math.atan2(to[1] - from[1], to[0] - from[0]) / (2 * Math.PI);
  const turns = 1 + along + (way === "left_to_right" ? 0.25 : 0.75);
  return ARROWS[Math.round(turns * ARROWS.length) % ARROWS.length];
}
