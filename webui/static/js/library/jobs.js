// Background index runs: following them, and showing how each stands.

import { get, send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, sentence } from "../core/format.js";
import { latestOnly, Signal } from "../core/signal.js";
import { refreshStatus } from "../core/state.js";
import { button, reporting } from "../core/widgets.js";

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

/** From 0 to 1 while a job is tracking, else null. */
export function shareDone({ progress }) {
  return progress?.stage === "tracking" && progress.total ? progress.done / progress.total : null;
}

export function jobRow(job) {
  const cancel = () => send("DELETE", `/jobs/${job.id}`);
  return progressRow(job.name, account(job), !isOver(job) && { share: shareDone(job), cancel });
}

/** `work` is { share, cancel } for as long as it lasts. */
export function progressRow(name, text, work) {
  const bar = work && h("progress", { "aria-label": `Progress of ${name}` });
  if (work && work.share !== null) bar.value = work.share;
  const about = h("div", {}, h("div.cut", {}, h("strong", {}, name)), h("div.quiet", {}, text));
  return h(
    "div.job.panel",
    {},
    about,
    work && button(null, "Cancel", work.cancel, { "data-key": name }),
    bar,
  );
}

function isOver({ state }) {
  return state !== "waiting" && state !== "running";
}

function milestones(all) {
  const tracked = ({ progress }) => (progress?.stage === "tracking" ? progress.files_done : 0);
  return all.map((job) => (isOver(job) ? "over" : tracked(job))).join();
}

function account({ state, progress, report, problem }) {
  if (state === "waiting") return "Waiting for the job before it.";
  if (state === "cancelled") return "Cancelled. The videos that were finished are kept.";
  if (state === "failed") return h("span.problem", {}, sentence(problem));
  if (state === "done") return outcome(report);
  if (!progress) return "Starting…";
  const verb = progress.stage === "reading" ? "Reading" : "Tracking";
  return `${verb}: ${progress.files_done} of ${counted(progress.files_total, "file")} done.`;
}

function outcome({ indexed, failed, unchanged }) {
  const tracks = indexed.reduce((sum, file) => sum + file.tracks, 0);
  const parts = [
    indexed.length && `Found ${counted(tracks, "track")} in ${counted(indexed.length, "video")}.`,
    unchanged && `${counted(unchanged, "video was", "videos were")} indexed already.`,
    failed.length && `${failed[0].file} failed: ${failed[0].reason}.`,
    failed.length > 1 && `So did ${counted(failed.length - 1, "other")}, listed below.`,
  ];
  return parts.filter(Boolean).join(" ") || "No video was found there.";
}
