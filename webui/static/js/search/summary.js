// The results in words: how many, from how much footage, and what to do next.

import { h } from "../core/dom.js";
import { counted, duration, sentence } from "../core/format.js";
import { go } from "../core/state.js";
import { button, notice } from "../core/widgets.js";
import { closeTotal, isSearching, matches } from "./session.js";
import { clear, hasSketch } from "./tools.js";

const ADVICE = {
  start: "Trace the way that someone went, and get the clips in which they did.",
  noTracks: "Add more, or check the areas to ignore.",
  noFootage: "That does not mean that nobody came. Try another time.",
  noMatch: "Remove a condition, or draw where the heat map shows movement.",
  noneClose: "No track is within the tolerance. Widen it, or try either way.",
};

/** A number, and above all "nobody", is given only once every track has been considered. */
export function headline(shown, camera) {
  if (!shown) return isSearching.value ? "Searching…" : counted(camera.tracks, "track");
  if (shown.problem) return "No search";
  if (shown.answer.searched.hours === 0) return "No footage to search";
  const total = closeTotal();
  if (total === null) return "Best matches";
  if (!hasSketch(shown.asked)) return total ? counted(total, "match", "matches") : "No match";
  return total ? counted(total, "close match", "close matches") : "Nobody went this way";
}

export function basis(shown, camera) {
  if (!shown?.answer) return `${counted(camera.videos, "video")}, ${duration(camera.hours * 3600)}`;
  const { searched, route } = shown.answer;
  const unread = `${counted(searched.videos_failed, "video")} unreadable`;
  return [
    `in ${duration(searched.hours * 3600)} of footage`,
    route && ` · on “${route}”`,
    searched.videos_failed > 0 && [" · ", button(null, unread, openLibrary, { class: "link" })],
  ];
}

export function advice(shown, camera) {
  if (shown?.problem) {
    const restart = button(null, "Start again", clear);
    return notice("alert", "This cannot be searched", sentence(shown.problem), restart);
  }
  if (camera.tracks === 0) {
    const library = button("folder", "Open the library", openLibrary);
    return notice("camera", "Nothing moved in this footage", ADVICE.noTracks, library);
  }
  if (!shown) return notice("path", "Draw on the picture", ADVICE.start);
  if (shown.answer.searched.hours === 0)
    return notice("dwell", "Nothing was recorded then", ADVICE.noFootage);
  if (closeTotal() !== 0) return null;
  if (matches().length === 0) return notice("search", "Nothing fits", ADVICE.noMatch);
  return h("p.quiet", {}, ADVICE.noneClose);
}

function openLibrary() {
  go("library");
}
