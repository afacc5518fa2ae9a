// The matches that are chosen for export. Each keeps its own span, and the search that found it.

import { formatWhen } from "../core/format.js";
import { cameraNamed } from "./navigation.js";
import { results, spanOf } from "./results.js";
import { storedSignal } from "./stored.js";

/** A list of { exhibit, camera, caption }, where `exhibit` is as /evidence.zip takes it. */
export const basket = storedSignal("basket", []);

/** A listed match as an item of the basket. */
export function itemOf(match) {
  const { view, request } = results.value;
  const origin = { [view === "unusual" ? "unusual" : "query"]: request };
  const zone = cameraNamed(match.camera)?.time_zone;
  const when = formatWhen(match.started_at, zone, match.video, match.start);
  return {
    exhibit: { track: match.track, ...spanOf(match), close: match.close, ...origin },
    camera: match.camera,
    caption: `${match.camera}, ${when}`,
  };
}

export function cameraOf({ camera: name, exhibit }) {
  return cameraNamed(name ?? (exhibit.query ?? exhibit.unusual)?.camera);
}

export function isInBasket(match) {
  return basket.value.some((item) => isOf(match, item));
}

export function setInBasket(match, isWanted) {
  const others = basket.value.filter((item) => !isOf(match, item));
  basket.value = isWanted ? [...others, itemOf(match)] : others;
}

/** Put a match in the basket, to be shown from exactly `start` to `end`. */
export function trimInBasket(match, { start, end }) {
  const item = itemOf(match);
  item.exhibit.trim = [start, end];
  basket.value = [...basket.value.filter((each) => !isOf(match, each)), item];
}

/** The seconds of its track that an exhibit is about. */
export function shownSpan({ start, end, trim = [start, end] }) {
  return { start: trim[0], end: trim[1] };
}

function isOf(match, { exhibit: { track, start, end } }) {
  return track === match.track && start === match.track_start && end === match.track_end;
}
