// The matches on show, and which of them the user is pointing at, playing or keeping.

import { latestOnly, Signal, watch } from "../core/signal.js";
import { query, status, view } from "../core/state.js";

const PAGE = 24;
const MOST_MATCHES = 10_000;

/** { view, ask, asked, limit } with an `answer` or a `problem`; null while nothing is asked. */
export const results = new Signal();
export const isLoading = new Signal(false);
/** The match or route under the pointer. */
export const hovered = new Signal();
export const playing = new Signal();
/** Matches by track id. They are kept from one search to the next, to be exported together. */
export const chosen = new Signal(new Map());

let latest = {};
let timesCleared = 0;

view.onChange(() => (playing.value = null));

/**
 * While the view `name` is shown, call `onNew(asked, limit)` whenever the archive changes, or the
 * request that `requestOf` makes of the query and of the other `signals`.
 */
export function followRequests(name, requestOf, onNew, signals = []) {
  watch([view, status, query, ...signals], (shown, archive, ...values) => {
    const asked = requestOf(...values);
    if (shown !== name || !asked.camera) return;
    const before = name === latest.name ? latest.asked : {};
    const isSame = JSON.stringify(asked) === JSON.stringify(before);
    if (isSame && archive === latest.archive) return;
    latest = { name, archive, asked: isSame ? before : asked };
    if (asked.camera !== before.camera) clearResults();
    if (withoutMarks(asked) !== withoutMarks(before)) playing.value = null;
    if (!isSame) hovered.value = null;
    onNew(latest.asked, isSame ? results.value?.limit : PAGE);
  });
}

/** Show the answer of `ask({ ...asked, limit })`. */
export function load(ask, asked, limit = PAGE) {
  return loadLatest({ view: view.value, ask, asked, limit, since: timesCleared });
}

export function clearResults() {
  timesCleared += 1;
  results.value = null;
}

const loadLatest = latestOnly(async ({ since, ...request }, isStale) => {
  isLoading.value = true;
  const outcome = await request.ask({ ...request.asked, limit: request.limit }).then(
    (answer) => ({ answer }),
    (error) => ({ problem: error.message }),
  );
  // An answer that is a little behind a drag is still worth showing.
  if (since === timesCleared) results.value = { ...request, ...outcome };
  isLoading.value = isStale();
});

function withoutMarks(asked) {
  return JSON.stringify({ ...asked, right: undefined, wrong: undefined });
}

export function matches() {
  return results.value?.answer?.matches ?? [];
}

/** A match as the latest results have it, since its class and route can be changed. */
export function upToDate(match) {
  return matches().find(({ track }) => track === match.track) ?? match;
}

export function hasMore() {
  return matches().length === results.value?.limit && matches().length < MOST_MATCHES;
}

export function showMore() {
  if (isLoading.value) return; // These results are about to be replaced.
  const { ask, asked, limit } = results.value;
  return load(ask, asked, Math.min(2 * limit, MOST_MATCHES));
}

/** The match `step` places from this one, if there is one. From none, it is the first. */
export async function neighbourOf(match, step) {
  const place = matches().findIndex(({ track }) => track === match?.track);
  if (place + step === matches().length && hasMore()) await showMore();
  return matches()[place < 0 ? 0 : place + step];
}

export async function playNeighbour(step) {
  playing.value = (await neighbourOf(playing.value, step)) ?? playing.value;
}

/** The attributes of an element that shows `what()` on the picture while it is pointed at. */
export function pointingAt(what) {
  const point = () => (hovered.value = what());
  const leave = () => (hovered.value = null);
  return { onpointerenter: point, onpointerleave: leave, onfocusin: point, onfocusout: leave };
}

export function setChosen(changed, isChosen) {
  const next = new Map(chosen.value);
  for (const match of changed) {
    if (isChosen) next.set(match.track, match);
    else next.delete(match.track);
  }
  chosen.value = next;
}

/** The part of a match's track that matched, on the track's own clock. */
export function spanOf({ clip_url: url, start, end }) {
  if (!url) return { start, end };
  const options = new URL(url, location.href).searchParams;
  return { start: Number(options.get("start")), end: Number(options.get("end")) };
}
