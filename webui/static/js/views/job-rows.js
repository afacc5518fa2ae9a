// Rows of progress for jobs and uploads, in the Library and Classes views.

import { send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { formatLosses, formatOutcomes, pluralise } from "../core/format.js";
import { inOwnWords } from "../core/messages.js";
import { button, signInButton } from "../core/widgets.js";
import { fractionDone, isOver, lostTouch, pollJobs } from "../state/jobs.js";

const MAX_NAMED_FILES = 3;

/** For each kind of job, its report or result in words. */
const OUTCOMES = {
  indexing: indexingSummary,
  training: trainingSummary,
  describing: ({ tracks }) => `Described ${pluralise(tracks, "track")}.`,
  summary: () => "The video was made.",
  changes: () => "The area was searched for changes.",
};

/** Each row stays one element: a click is lost on a button that is replaced under the pointer. */
export class ProgressRows {
  element = h("div.stack.jobs");
  #rows = new Map();

  /** Each item is { key, name, text } and, while its work goes on, { share, cancel }. */
  show(items) {
    this.#rows = new Map(items.map(({ key }) => [key, this.#rows.get(key) ?? new ProgressRow()]));
    const elements = items.map((item) => this.#rows.get(item.key).show(item));
    for (const child of [...this.element.children]) if (!elements.includes(child)) child.remove();
    elements.forEach((row, n) => {
      if (this.element.children[n] !== row)
        this.element.insertBefore(row, this.element.children[n]);
    });
  }
}

class ProgressRow {
  #item;
  #name = h("strong");
  #text = h("div.quiet");
  #bar = h("progress");
  #cancel = button(null, "Cancel", () => this.#item.cancel());
  #about = h("div", {}, h("div.ellipsis", {}, this.#name), this.#text);
  #element = h("div.job.panel", {}, this.#about, this.#cancel, this.#bar);

  show(item) {
    this.#item = item;
    this.#name.textContent = item.name;
    fill(this.#text, item.text);
    this.#cancel.hidden = this.#bar.hidden = !item.cancel;
    this.#bar.ariaLabel = `Progress of ${item.name}`;
    if (Number.isFinite(item.share)) this.#bar.value = item.share;
    else this.#bar.removeAttribute("value");
    return this.#element;
  }
}

/** A job as an item of `ProgressRows`. */
export function jobProgress(job) {
  const cancel = () => send("DELETE", `/jobs/${job.id}`).then(pollJobs);
  const active = !isOver(job) && { share: fractionDone(job), cancel };
  const text = active && lostTouch.value !== null ? lostTouchText() : statusText(job);
  return { key: `job ${job.id}`, name: job.name, text, ...active };
}

function lostTouchText() {
  const signIn = signInButton({ status: lostTouch.value });
  if (signIn) return ["You have been signed out. ", signIn];
  return "The server is out of reach. Trying again…";
}

export function problemText(message) {
  return h("span.problem", {}, inOwnWords(message));
}

function statusText({ kind, state, progress, report, share, result, problem }) {
  if (state === "waiting") return "Waiting for the job before it.";
  if (state === "cancelled") return "Cancelled. What was finished is kept.";
  if (state === "failed") return problemText(problem);
  if (state === "done") return OUTCOMES[kind](report ?? result);
  if (share !== null) return `${Math.floor(100 * share)}% done.`;
  if (!progress) return "Starting…";
  if (progress.stage === "downloading") return "Downloading the model…";
  const verb = progress.stage === "reading" ? "Reading" : "Tracking";
  return `${verb}: ${progress.files_done} of ${pluralise(progress.files_total, "file")} done.`;
}

function indexingSummary({ indexed: files, tracks, failed, suspects, unchanged, ...rest }) {
  const partial = files.filter(({ state }) => state === "partial");
  const notes = [
    files.length && `Found ${pluralise(tracks, "track")} in ${pluralise(files.length, "video")}.`,
    unchanged && `${pluralise(unchanged, "video was", "videos were")} indexed already.`,
    ...leftOutAndLost(rest),
    rest.model_problem &&
      `Without the model, tracking goes by motion alone: ${rest.model_problem}.`,
  ];
  const problems = [
    filesText("Failed", failed.map(withReason)),
    filesText("Read only in part", partial.map(withReason)),
    filesText("Not readable as video", suspects.map(baseName)),
  ];
  const [said, warned] = [notes, problems].map((parts) => parts.filter(Boolean).join(" "));
  return said || warned ? [said, " ", h("span.problem", {}, warned)] : "No video was found there.";
}

function withReason({ file, reason }) {
  return `${baseName(file)} (${reason})`;
}

function baseName(path) {
  return path.split(/[/\\]/).at(-1);
}

function filesText(outcome, files) {
  const others = files.length - MAX_NAMED_FILES;
  const rest = others > 0 ? `, and ${pluralise(others, "other")}` : "";
  return files.length && `${outcome}: ${files.slice(0, MAX_NAMED_FILES).join(", ")}${rest}.`;
}

function leftOutAndLost(report) {
  const outcomes = [
    [report.removed, "removed video", "stayed out"],
    [report.own_videos, "clip", "made by trackgrep stayed out"],
    [report.shorter_copies.length, "file", "held only the start of an indexed video"],
    [report.displaced.length, "video", "lost its file to another recording"],
  ];
  const { lost_labels: labels, lost_marks: marks, lost_corrections: corrections } = report;
  const lost = { labels, marks, corrections, track_corrections: report.lost_track_corrections };
  return [formatOutcomes(outcomes), formatLosses({ ...lost, displaced: report.displaced_labels })];
}

function trainingSummary({ examples, classified, unsure, ...rest }) {
  const { left_out: leftOut, without_footage: unseen } = rest;
  const parts = [
    `Learnt from ${pluralise(examples, "track")}, and gave ${pluralise(classified, "other")} a class.`,
    unsure && `It was unsure of ${pluralise(unsure, "track")}.`,
    leftOut.length && `Too few labels to learn: ${leftOut.join(", ")}.`,
    unseen && `${pluralise(unseen, "track has", "tracks have")} no footage to judge by.`,
  ];
  return parts.filter(Boolean).join(" ");
}
