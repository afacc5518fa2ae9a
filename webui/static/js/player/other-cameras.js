// The same moment, as the other cameras saw it.

import { get } from "../core/api.js";
import { h } from "../core/dom.js";
import { menuItem } from "../core/widgets.js";
import { clipOfSighting } from "./clip.js";
import { momentOf } from "./transport.js";

/** `show` is given a clip for the screen, or null to go back to the match on its own camera. */
export async function otherCameras(screen, matchCamera, show) {
  const playback = screen.playback.value;
  if (!playback?.started_at) {
    return h("p", {}, "This video has no date, so it cannot be lined up with the others.");
  }
  const at = new Date(momentOf(playback, screen.time.value)).toISOString();
  const others = (await get("/sightings", { at })).filter(
    ({ camera }) => camera !== playback.camera && camera !== matchCamera,
  );
  const choice = (label, clip) => menuItem(label, () => show(clip));
  const choices = others.map((sighting) => choice(sighting.camera, clipOfSighting(sighting)));
  if (playback.camera !== matchCamera) {
    choices.unshift(choice(`Back to the match on ${matchCamera}`, null));
  }
  return choices.length ? choices : h("p", {}, "No other camera was recording at this moment.");
}
