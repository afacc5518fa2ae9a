// Work in the background: index runs and trainings.

import { get } from "../core/api.js";
import { latestOnly, Signal } from "../core/signal.js";
import { refreshStatus } from "../core/state.js";
import { reporting } from "../core/widgets.js";

const POLL_MILLISECONDS = 500;

export const jobs = new Signal([]);

let timer = 0;

/** Ask about the jobs until all are over. The archive is read again whenever a file is done. */
export const followJobs = reporting(
  latestOnly(async () => {
    const before = milestones(jobs.value);
    jobs.value = await get("/jobs");
    clearTimeout(timer);
    if (!jobs.value.every(isOver)) timer = setTimeout(followJobs, POLL_MILLISECONDS);
    if (milestones(jobs.value) !== before) await refreshStatus();
  }),
);

/** From 0 to 1 where that is known, else null. */
export function shareDone({ progress, share }) {
  return progress?.stage === "tracking" && progress.total ? progress.done / progress.total : share;
}

export function isOver({ state }) {
  return state !== "waiting" && state !== "running";
}

function milestones(all) {
  const tracked = ({ progress }) => (progress?.stage === "tracking" ? progress.files_done : 0);
  return all.map((job) => (isOver(job) ? "over" : tracked(job))).join();
}
