// Training a camera's classifier, and how well that went.

import { post, send } from "../core/api.js";
import { classes } from "../core/camera-data.js";
import { h, refill } from "../core/dom.js";
import { wholePercent } from "../core/format.js";
import { Signal, watch } from "../core/signal.js";
import { camera, refreshStatus } from "../core/state.js";
import { button, select } from "../core/widgets.js";
import { followJobs, isOver, jobs } from "../jobs/following.js";
import { jobRow } from "../jobs/rows.js";

const UNTRAINED = "It learns from your labels, and gives every other track a class.";
const JUDGED = "on labelled tracks that it had not learnt from.";

/** The id of the job that was last started here. */
const started = new Signal();

export function trainingPanel() {
  const body = h("div.stack");
  let chosen = null;
  camera.onChange((current) => current?.name !== classes.value?.camera && (started.value = null));
  watch([classes, jobs, started], (known, all, id) => {
    if (!known) return;
    const job = all.find((each) => each.id === id);
    const list = select(known.classifiers, chosen ?? known.classifier?.name, {
      "aria-label": "Classifier",
      "data-key": "classifier",
      onchange: () => (chosen = list.value),
    });
    const disabled = job !== undefined && !isOver(job);
    const trainer = button(null, "Train", () => train(list.value), { class: "primary", disabled });
    refill(
      body,
      h("div.row", {}, h("h2", {}, "Classifier"), h("span.push"), list, trainer, forgetter(known)),
      h("p", {}, standing(known.classifier)),
      job && jobRow(job),
    );
  });
  return body;
}

/** How many of each class's labels the camera's latest classifier got right, if that is known. */
export function accuracies() {
  const { camera: name, classifier } = classes.value;
  const report = jobs.value.findLast(({ result }) => result?.camera === name)?.result;
  const isCurrent = report && report.accuracy === classifier?.accuracy;
  return new Map(isCurrent ? report.classes.map((each) => [each.name, each.accuracy]) : []);
}

async function train(classifier) {
  started.value = (await post(`/cameras/${camera.value.id}/classifier`, { classifier })).id;
  await followJobs();
}

function forgetter({ classifier }) {
  const forget = async () => {
    await send("DELETE", `/cameras/${camera.value.id}/classifier`);
    started.value = null;
    await refreshStatus();
  };
  return classifier && button("trash", "Forget", forget, { title: "Its classes go; labels stay" });
}

function standing(classifier) {
  if (!classifier) return h("span.quiet", {}, UNTRAINED);
  return [
    `${classifier.name} is `,
    h("strong", {}, `${wholePercent(classifier.accuracy)} right`),
    ` ${JUDGED}`,
  ];
}
