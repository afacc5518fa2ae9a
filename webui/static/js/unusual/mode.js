// The view of the unusual: a camera's tracks, those least like its others first.

import { post } from "../core/api.js";
import { h, refill } from "../core/dom.js";
import { capitalised, counted } from "../core/format.js";
import { Signal, watch } from "../core/signal.js";
import { notice, refusal, segmented } from "../core/widgets.js";
import { filterBar } from "../filters/bar.js";
import { filtersOf } from "../filters/fields.js";
import { drawMatchesOn } from "../matches/drawing.js";
import { followRequests, load } from "../matches/session.js";
import { Diagram } from "../stage/diagram.js";

const ASPECTS = [
  [null, "Anything"],
  ["path", "Path"],
  ["direction", "Direction"],
  ["turn", "Turn"],
  ["fast", "Fast"],
  ["slow", "Slow"],
  ["size", "Size"],
];
const HINT = "What is usual is learnt from all of this camera's tracks, whatever the filters.";

const aspect = new Signal();

export function unusualMode() {
  followRequests(
    "unusual",
    (asked, chosen) => ({ ...filtersOf(asked), aspect: chosen }),
    (asked, limit) => load((body) => post("/unusual", body), asked, limit),
    [aspect],
  );
  return {
    work: work(),
    headline,
    advice,
    divider: "The most unusual of the others",
    isScored: () => true,
    details: ({ reasons }) => reasons.map(({ text }) => h("p", {}, capitalised(text))),
  };
}

function work() {
  const aspects = h("div");
  const diagram = new Diagram();
  watch([aspect], (chosen) =>
    refill(
      aspects,
      segmented("Unusual in", ASPECTS, chosen, (next) => (aspect.value = next)),
    ),
  );
  drawMatchesOn(diagram, "unusual");
  const attributes = { "aria-label": "The unusual" };
  return h("section.editor.unusual", attributes, filterBar(aspects, HINT), diagram.element);
}

function headline(shown) {
  if (!shown) return "Comparing tracks…";
  if (shown.problem) return "No ranking";
  const { total, ranked } = shown.answer;
  const verb = total > 1 ? "stand" : "stands";
  return `${total ? total.toLocaleString("en") : "None"} of ${counted(ranked, "track")} ${verb} out`;
}

function advice(shown) {
  if (shown?.problem) return refusal("These tracks cannot be ranked", shown.problem);
  if (shown?.answer.matches.length !== 0) return null;
  return shown.answer.ranked
    ? notice("unusual", "Nothing is unusual in this way", "Try another, or Anything.")
    : notice("filter", "No moving track passes the filters", "Remove one of them.");
}
