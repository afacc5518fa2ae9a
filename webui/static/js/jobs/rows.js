// How each job stands, in words and as a bar.

import { send } from "../core/api.js";
import { h } from "../core/dom.js";
import { counted, sentence } from "../core/format.js";
import { button } from "../core/widgets.js";
import { isOver, shareDone } from "./following.js";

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

function account({ state, progress, report, share, result, problem }) {
  if (state === "waiting") return "Waiting for the job before it.";
  if (state === "cancelled") return "Cancelled. What was finished is kept.";
  if (state === "failed") return h("span.problem", {}, sentence(problem));
  if (state === "done") return report ? indexed(report) : trained(result);
  if (share !== null) return "Training…";
  if (!progress) return "Starting…";
  const verb = progress.stage === "reading" ? "Reading" : "Tracking";
  return `${verb}: ${progress.files_done} of ${counted(progress.files_total, "file")} done.`;
}

function indexed({ indexed: files, failed, unchanged }) {
  const tracks = files.reduce((sum, file) => sum + file.tracks, 0);
  const parts = [
    files.length && `Found ${counted(tracks, "track")} in ${counted(files.length, "video")}.`,
    unchanged && `${counted(unchanged, "video was", "videos were")} indexed already.`,
    failed.length && `${failed[0].file} failed: ${failed[0].reason}.`,
    failed.length > 1 && `So did ${counted(failed.length - 1, "other")}, listed below.`,
  ];
  return parts.filter(Boolean).join(" ") || "No video was found there.";
}

function trained({ examples, classified, left_out: leftOut, without_footage: unseen }) {
  const parts = [
    `Learnt from ${counted(examples, "track")}, and gave ${counted(classified, "other")} a class.`,
    leftOut.length && `Too few labels to learn: ${leftOut.join(", ")}.`,
    unseen && `${counted(unseen, "track has", "tracks have")} no footage to judge by.`,
  ];
  return parts.filter(Boolean).join(" ");
}
