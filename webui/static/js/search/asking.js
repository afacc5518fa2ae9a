// Searching as the query changes: first the best matches, then a complete count of the close ones.

import { post } from "../core/api.js";
import { latestOnly, Signal, watch } from "../core/signal.js";
import {
  clearResults,
  followRequests,
  isLoading,
  load,
  matches,
  results,
} from "../matches/session.js";

// A complete pass costs far more than a search, so it waits for a pause in the editing.
const TALLY_AFTER_MILLISECONDS = 120;

/** { asked, answer }, with the answer of /histogram. */
export const tally = new Signal();

const count = latestOnly(async (asked, isStale) => {
  // What is wrong with a query is reported by its search.
  const answer = await post("/histogram", asked).catch(() => null);
  if (!isStale()) tally.value = answer && { asked, answer };
});

export function startSearching() {
  let timer = 0;
  const search = (asked, limit) => {
    if (asked.camera !== tally.value?.asked.camera) tally.value = null;
    if (asksSomething(asked)) load(bestMatches, asked, limit);
    else clearResults();
    clearTimeout(timer);
    timer = setTimeout(count, TALLY_AFTER_MILLISECONDS, asked);
  };
  followRequests("search", (asked) => asked, search);
  watch([results, tally, isLoading], completeResults);
}

export function asksSomething(asked) {
  return Object.keys(asked).some((name) => name !== "camera");
}

/** How many close matches the results' query has in all, or null until that is known. */
export function closeTotal() {
  const { asked, answer } = results.value ?? {};
  return (
    answer?.total ?? (answer && asked === tally.value?.asked ? tally.value.answer.total : null)
  );
}

async function bestMatches(body) {
  const answer = await post("/search", body);
  return { ...answer, matches: answer.matches.toSorted((one, other) => other.close - one.close) };
}

async function everyCloseMatch(body) {
  const [close, best] = await Promise.all([
    post("/search", { ...body, exact: true, close_only: true }),
    bestMatches(body),
  ]);
  const others = best.matches.filter((match) => !match.close);
  return { ...close, matches: [...close.matches, ...others].slice(0, body.limit) };
}

/** Search every track if the complete pass found close matches that the quick one left out. */
function completeResults(shown) {
  const close = matches().filter((match) => match.close).length;
  const isShort = shown?.ask === bestMatches && close < Math.min(closeTotal(), shown.limit);
  if (isShort && !isLoading.value) load(everyCloseMatch, shown.asked, shown.limit);
}
