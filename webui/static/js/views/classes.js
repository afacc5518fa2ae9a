// The Classes view: a camera's tracks to label, its table of classes, and training its classifier.

import { post, send } from "../core/api.js";
import { h, refill } from "../core/dom.js";
import { formatLosses, formatPercent, pluralise } from "../core/format.js";
import { inOwnWords } from "../core/messages.js";
import { Signal, watch } from "../core/signal.js";
import { askFirst, button, notice, select, table } from "../core/widgets.js";
import { filterBar, filtersOf } from "../query/filters.js";
import { classes } from "../state/camera-data.js";
import { finishedJobs, isOver, jobs, pollJobs } from "../state/jobs.js";
import { camera, navigate, refreshStatus } from "../state/navigation.js";
import { latestVersionOf, loadResults, playing, results, watchRequests } from "../state/results.js";
import { enableLabelKeys, goToNextMatch, keyOf, labelButtons } from "../tracks/labels.js";
import { jobProgress, ProgressRows } from "./job-rows.js";

const HEADINGS = ["Class", "Key", "Tracks", "Labelled", "Recognised"];
const HINT =
  "Label tracks on their cards. A class's key labels the card or clip in focus, and moves on.";
const NO_CLASSES_ADVICE =
  "Label a few tracks of each kind, then train a classifier to do the rest.";

const UNTRAINED = "It learns from your labels, and gives other tracks a class where it is sure.";
const ACCURACY_BASIS = "on labelled tracks that it had not learnt from.";

/** The id of the job that was last started here. */
const trainingJobId = new Signal();

export function classesMode() {
  const list = (body) => post("/search", { ...body, exact: true });
  watchRequests("classes", filtersOf, (request, limit) => loadResults(list, request, limit));
  enableLabelKeys();
  const body = h("div.body", {}, classTable(), trainingPanel());
  const title = h("h2", {}, "Classes");
  return {
    workspace: h(
      "section.editor.classes",
      { "aria-label": "Classes" },
      filterBar(title, HINT),
      body,
    ),
    below: labelRow(),
    headline: (shown) => (shown?.answer ? pluralise(shown.answer.total, "track") : "Tracks"),
    failure: "These tracks cannot be listed",
    isScored: () => false,
    details: (match) => h("div.labels", {}, labelButtons(match)),
  };
}

function labelRow() {
  const element = h("div.labels", { role: "group", "aria-label": "Label this track" });
  watch([playing, classes, results], (match) =>
    refill(element, match && labelButtons(latestVersionOf(match), () => goToNextMatch(match))),
  );
  return element;
}

function classTable() {
  const element = h("div.stack");
  watch([classes, finishedJobs], (known) => {
    if (!known) return refill(element);
    const [scores, lost] = [accuracyByClass(), known.lost_labels.length];
    const displaced = known.lost_labels.filter((label) => label.displaced_by).length;
    const rows = known.classes.map((each) => classRow(each, scores.get(each.name)));
    const notes = [
      "The table counts all of this camera's tracks, whatever the filters. ",
      known.unclassified > 0 &&
        `${pluralise(known.unclassified, "track has", "tracks have")} no class.`,
      lost > 0 && [` ${formatLosses({ labels: lost, displaced })} `, forgetLostButton(lost)],
    ];
    const empty = notice("tag", "No classes yet", NO_CLASSES_ADVICE);
    const content = rows.length ? table("Table of classes", HEADINGS, rows) : empty;
    refill(element, content, (rows.length > 0 || lost > 0) && h("small", {}, notes));
  });
  return element;
}

function forgetLostButton(count) {
  const forget = () =>
    send("DELETE", `/cameras/${camera.value.id}/lost-labels`).then(refreshStatus);
  const consequence = "They will not come back if indexing again finds their tracks.";
  const ask = () =>
    askFirst(`Delete ${pluralise(count, "lost label")}?`, consequence, "Delete", forget);
  return button(null, "Delete them…", ask, { class: "link" });
}

function classRow({ name, tracks, labelled }, accuracy) {
  const attributes = { class: "link", title: "List all of these, and only these", "data-key": name };
  const list = () => navigate("classes", { camera: camera.value.name, classes: [name] });
  const only = button(null, name, list, attributes);
  const cells = [
    keyOf(name) && h("kbd", {}, keyOf(name)),
    tracks.toLocaleString("en"),
    labelled.toLocaleString("en"),
    accuracy !== undefined && formatPercent(accuracy),
  ];
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, only),
    cells.map((cell) => h("td", {}, cell)),
  );
}

function trainingPanel() {
  const body = h("div.stack");
  const problem = h("p.problem", { role: "alert" });
  const progress = new ProgressRows();
  let chosen = null;
  camera.onChange(
    (current) => current?.name !== classes.value?.camera && (trainingJobId.value = null),
  );
  const ownJobs = () => jobs.value.filter(({ id }) => id === trainingJobId.value);
  watch([jobs, trainingJobId], () => progress.show(ownJobs().map(jobProgress)));
  watch([classes, finishedJobs, trainingJobId], (known) => {
    if (!known) return;
    problem.textContent = "";
    const list = select(known.classifiers, chosen ?? known.classifier?.name, {
      "aria-label": "Classifier",
      "data-key": "classifier",
      onchange: () => (chosen = list.value),
    });
    const start = () =>
      train(list.value).catch((error) => (problem.textContent = inOwnWords(error.message)));
    const disabled = !ownJobs().every(isOver);
    const trainButton = button(null, "Train", start, { class: "primary", disabled });
    refill(
      body,
      h(
        "div.row.wrap",
        {},
        h("h2", {}, "Classifier"),
        h("span.push"),
        list,
        trainButton,
        forgetButton(known),
      ),
      h("p", {}, classifierSummary(known.classifier)),
    );
  });
  return h("div.stack", {}, body, problem, progress.element);
}

/** The classifier's accuracy by class name. Empty unless its training job is still listed. */
function accuracyByClass() {
  const { camera: name, classifier } = classes.value;
  const isOwnTraining = ({ kind, result }) => kind === "training" && result?.camera === name;
  const report = jobs.value.findLast(isOwnTraining)?.result;
  const isCurrent = report && report.accuracy === classifier?.accuracy;
  return new Map(isCurrent ? report.classes.map((each) => [each.name, each.accuracy]) : []);
}

async function train(classifier) {
  const job = await post(`/cameras/${camera.value.id}/classifier`, { classifier });
  jobs.value = [...jobs.value, job];
  trainingJobId.value = job.id;
  await pollJobs();
}

function forgetButton({ classifier }) {
  const forget = async () => {
    await send("DELETE", `/cameras/${camera.value.id}/classifier`);
    trainingJobId.value = null;
    await refreshStatus();
  };
  const consequence = "The classes that it gave will go. Your labels stay, to train another on.";
  const ask = () => askFirst("Forget the classifier?", consequence, "Forget", forget);
  return classifier && button("trash", "Forget…", ask);
}

function classifierSummary(classifier) {
  if (!classifier) return h("span.quiet", {}, UNTRAINED);
  return [
    `${classifier.name} is `,
    h("strong", {}, `${formatPercent(classifier.accuracy)} right`),
    ` ${ACCURACY_BASIS}`,
  ];
}
