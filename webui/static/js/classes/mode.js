// The view of classes: a camera's tracks to label, its classes, and its classifier.

import { post } from "../core/api.js";
import { classes } from "../core/camera-data.js";
import { h, refill } from "../core/dom.js";
import { counted, wholePercent } from "../core/format.js";
import { watch } from "../core/signal.js";
import { edit } from "../core/state.js";
import { button, notice, refusal, table } from "../core/widgets.js";
import { filterBar } from "../filters/bar.js";
import { filtersOf } from "../filters/fields.js";
import { jobs } from "../jobs/following.js";
import { followRequests, load, playing, results, upToDate } from "../matches/session.js";
import { enableLabelKeys, keyOf, labelButtons, moveOnFrom } from "./labelling.js";
import { accuracies, trainingPanel } from "./training.js";

const HEADINGS = ["Class", "Key", "Tracks", "Labelled", "Recognised"];
const HINT =
  "Label tracks on their cards. A class's key labels the card or clip in focus, and moves on.";
const START = "Label a few tracks of each kind, then train a classifier to do the rest.";

export function classesMode() {
  const list = (body) => post("/search", { ...body, exact: true });
  followRequests("classes", filtersOf, (asked, limit) => load(list, asked, limit));
  enableLabelKeys();
  const body = h("div.body", {}, classTable(), trainingPanel());
  const title = h("h2", {}, "Classes");
  return {
    work: h("section.editor.classes", { "aria-label": "Classes" }, filterBar(title, HINT), body),
    below: labelRow(),
    headline: (shown) => (shown?.answer ? counted(shown.answer.total, "track") : "Tracks"),
    advice: (shown) => shown?.problem && refusal("These tracks cannot be listed", shown.problem),
    isScored: () => false,
    details: (match) => h("div.labels", {}, labelButtons(match)),
  };
}

function labelRow() {
  const element = h("div.labels", { role: "group", "aria-label": "Label this track" });
  watch([playing, classes, results], (match) =>
    refill(element, match && labelButtons(upToDate(match), () => moveOnFrom(match))),
  );
  return element;
}

function classTable() {
  const element = h("div.stack");
  watch([classes, jobs], (known) => {
    if (!known) return refill(element);
    const [scores, lost] = [accuracies(), known.lost_labels.length];
    const rows = known.classes.map((each) => row(each, scores.get(each.name)));
    const notes = [
      known.unclassified > 0 &&
        `${counted(known.unclassified, "track has", "tracks have")} no class.`,
      lost > 0 && ` ${counted(lost, "label")} could not be placed after indexing again.`,
    ];
    if (rows.length)
      refill(element, table("Table of classes", HEADINGS, rows), h("small", {}, notes));
    else refill(element, notice("tag", "No classes yet", START));
  });
  return element;
}

function row({ name, tracks, labelled }, accuracy) {
  const attributes = { class: "link", title: "List only these", "data-key": name };
  const only = button(null, name, () => edit({ classes: [name] }), attributes);
  const cells = [
    keyOf(name) && h("kbd", {}, keyOf(name)),
    tracks.toLocaleString("en"),
    labelled.toLocaleString("en"),
    accuracy !== undefined && wholePercent(accuracy),
  ];
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, only),
    cells.map((cell) => h("td", {}, cell)),
  );
}
