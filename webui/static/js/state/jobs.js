// The server's background jobs, of every kind.

import { get } from "../core/api.js";
import { latestOnly, Signal } from "../core/signal.js";
import { committedQuery, query, refreshStatus } from "./navigation.js";

const POLL_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 1500;
const WATCH_MILLISECONDS = 2000;

export const jobs = new Signal([]);
/** How many jobs are over. Unlike `jobs`, it does not change with each poll. */
export const finishedJobs = new Signal(0);
/** Whether footage is being indexed or waits to be, and so is missing from answers. */
export const isIndexing = new Signal(false);
/** The status of the last poll if it failed, which is 0 where there was no answer. Else null. */
export const lostTouch = new Signal();

let timer = 0;
/** Whether the server starts index runs by itself. Undefined until it has said. */
let isWatching;
/** What `finishedWorkKey` gave when the status was last loaded. */
let loadedFor = "";

/**
 * Poll the jobs until all are over, and reload the status whenever a file or a job finishes. While
 * the server watches its folders or is out of reach, it keeps asking.
 */
export const pollJobs = latestOnly(async () => {
  clearTimeout(timer);
  try {
    isWatching ??= (await get("/sources")).is_watching;
    jobs.value = await get("/jobs");
    finishedJobs.value = jobs.value.filter(isOver).length;
    const finished = finishedWorkKey(jobs.value);
    if (finished !== loadedFor && !(isWatching && wouldInterrupt())) {
      await refreshStatus();
      loadedFor = finished;
    }
    isIndexing.value = jobs.value.some((job) => job.kind === "indexing" && !isOver(job));
    lostTouch.value = null;
  } catch (error) {
    if (error.status === undefined) throw error;
    lostTouch.value = error.status;
  }
  if (lostTouch.value !== null) timer = setTimeout(pollJobs, RETRY_MILLISECONDS);
  else if (!jobs.value.every(isOver)) timer = setTimeout(pollJobs, POLL_MILLISECONDS);
  else if (isWatching) timer = setTimeout(pollJobs, WATCH_MILLISECONDS);
});

/** Reloading the status draws menus anew, and commits a shape that is still being drawn. */
function wouldInterrupt() {
  return query.value !== committedQuery.value || document.querySelector("main .menu[open]");
}

/** From 0 to 1 where that is known, else null. */
export function fractionDone({ progress, share }) {
  return progress?.stage === "tracking" && progress.total ? progress.done / progress.total : share;
}

export function isOver({ state }) {
  return state !== "waiting" && state !== "running";
}

/** A string that changes whenever a job, a file within one, or a tenth of one finishes. */
function finishedWorkKey(all) {
  const tracked = ({ progress, share }) =>
    progress?.stage === "tracking" ? progress.files_done : Math.floor(10 * share);
  return all.map((job) => `${job.id} ${isOver(job) ? "over" : tracked(job)}`).join();
}
