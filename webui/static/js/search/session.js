// The results of the current query, and which of them the user is pointing at, playing or keeping.

import { post } from "../core/api.js";
import { latestOnly, Signal, watch } from "../core/signal.js";
import { query, status, view } from "../core/state.js";

const PAGE = 24;
const MOST_MATCHES = 10_000;
// A complete pass costs far more than a search, so it waits for a pause in the editing.
const TALLY_AFTER_MILLISECONDS = 120;

/** { asked, answer } or { asked, problem }; null while the query asks for nothing. */
export const results = new Signal();
/** { asked, answer }, with the answer of /histogram. */
export const tally = new Signal();
export const isSearching = new Signal(false);
/** The match or route under the pointer. */
export const hovered = new Signal();
export const playing = new Signal();
/** Matches by track id. They are kept from one search to the next, to be exported together. */
export const chosen = new Signal(new Map());

const search = latestOnly(async ({ asked, limit = PAGE, isCompleted = false }, isStale) => {
  isSearching.value = true;
  const outcome = await (isCompleted ? everyCloseMatch : bestMatches)(asked, limit).then(
    (answer) => ({ answer }),
    (error) => ({ problem: error.message }),
  );
  // An answer that is a little behind a drag is still worth showing.
  if (asksSomething(query.value) && query.value.camera === asked.camera) {
    results.value = {
      asked,
      limit,
      isCompleted,
      isLonger: asked === results.value?.asked,
      ...outcome,
    };
  }
  isSearching.value = isStale();
});

const count = latestOnly(async (asked, isStale) => {
  // What is wrong with a query is reported by its search.
  const answer = await post("/histogram", asked).catch(() => null);
  if (!isStale()) tally.value = answer && { asked, answer };
});

export function startSearching() {
  let latest = {};
  let timer = 0;
  watch([query, status, view], (asked, archive, shown) => {
    if (shown !== "search" || withoutMarks(asked) !== withoutMarks(latest.asked)) {
      playing.value = null;
    }
    const isSame =
      JSON.stringify(asked) === JSON.stringify(latest.asked) && archive === latest.archive;
    if (shown !== "search" || isSame || !asked.camera) return;
    if (asked.camera !== latest.asked?.camera) results.value = tally.value = null;
    hovered.value = null;
    if (asksSomething(asked)) search({ asked });
    else results.value = null;
    clearTimeout(timer);
    timer = setTimeout(count, TALLY_AFTER_MILLISECONDS, asked);
    latest = { asked, archive };
  });
  watch([results, tally, isSearching], completeResults);
}

/** How many close matches the results' query has in all, or null until that is known. */
export function closeTotal() {
  const { asked, answer } = results.value ?? {};
  return (
    answer?.total ?? (answer && asked === tally.value?.asked ? tally.value.answer.total : null)
  );
}

async function bestMatches(asked, limit) {
  const answer = await post("/search", { ...asked, limit });
  return { ...answer, matches: answer.matches.toSorted((one, other) => other.close - one.close) };
}

async function everyCloseMatch(asked, limit) {
  const [close, best] = await Promise.all([
    post("/search", { ...asked, limit, exact: true, close_only: true }),
    bestMatches(asked, limit),
  ]);
  const others = best.matches.filter((match) => !match.close);
  return { ...close, matches: [...close.matches, ...others].slice(0, limit) };
}

/** Search every track if the complete pass found close matches that the quick one left out. */
function completeResults(shown) {
  const close = matches().filter((match) => match.close).length;
  const isShort =
    shown?.answer && !shown.isCompleted && close < Math.min(closeTotal(), shown.limit);
  if (isShort && !isSearching.value) {
    search({ asked: shown.asked, limit: shown.limit, isCompleted: true });
  }
}

function withoutMarks(asked) {
  return JSON.stringify({ ...asked, right: undefined, wrong: undefined });
}

export function matches() {
  return results.value?.answer?.matches ?? [];
}

export function hasMore() {
  return matches().length === results.value?.limit && matches().length < MOST_MATCHES;
}

export function showMore() {
  if (isSearching.value) return; // These results are about to be replaced.
  const { asked, limit, isCompleted } = results.value;
  return search({ asked, isCompleted, limit: Math.min(2 * limit, MOST_MATCHES) });
}

/** Play the match `step` places from the current one. With none playing, play the first. */
export async function playNeighbour(step) {
  const place = matches().findIndex(({ track }) => track === playing.value?.track);
  if (place + step === matches().length && hasMore()) await showMore();
  playing.value = matches()[place < 0 ? 0 : place + step] ?? playing.value;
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

export function asksSomething(asked) {
  return Object.keys(asked).some((name) => name !== "camera");
}
