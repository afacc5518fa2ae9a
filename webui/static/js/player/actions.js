// The row under the player: what can be done with the clip on show.

import { labelButtons } from "../classes/labelling.js";
import { get } from "../core/api.js";
import { h, refill } from "../core/dom.js";
import { Signal, watch } from "../core/signal.js";
import { query, status, view } from "../core/state.js";
import { button, iconButton, menu } from "../core/widgets.js";
import { playing, upToDate } from "../matches/session.js";
import { markButtons } from "../search/marking.js";
import { routeChoices } from "../search/routes.js";
import { findLike } from "../search/tools.js";
import { clipOf, nextPart, withMoreLeadIn } from "./clip.js";
import { downloads } from "./downloads.js";
import { otherCameras } from "./other-cameras.js";

const showsOverlay = new Signal(true);

/** `clip` is the signal of what the screen shows. */
export function actions(screen, clip) {
  const element = h("div.row.wrap.actions");
  watch([clip, showsOverlay, query], (shown, isShown) => {
    screen.showsOverlay = isShown;
    if (!shown) return;
    const ofMatch = shown.match && [viewing(clip), judging(shown.match)];
    refill(
      element,
      ofMatch,
      elsewhere(screen, clip),
      shown.hasFootage && downloadMenu(screen, shown),
    );
  });
  return element;
}

function viewing(clip) {
  const { match } = clip.value;
  const [earlier, later] = [withMoreLeadIn(clip.value), nextPart(clip.value)];
  const showWhole = async () => {
    const { start, end } = await get(`/tracks/${match.track}`);
    if (clip.value?.match === match) clip.value = clipOf(match, { start, end });
  };
  const toggleOverlay = () => (showsOverlay.value = !showsOverlay.value);
  return [
    terse("leadIn", "More lead-in", () => (clip.value = earlier), { disabled: !earlier }),
    terse("whole", "Whole track", showWhole),
    later && terse("next", "Next part", () => (clip.value = later)),
    iconButton("eye", "Box and trail", toggleOverlay, {
      "data-key": "overlay",
      "aria-pressed": showsOverlay.value,
    }),
  ];
}

function judging(match) {
  const routes = ({ close }) => routeChoices(upToDate(match), close);
  const labels = ({ close }) => labelButtons(upToDate(match), close);
  return [
    markButtons(match),
    terse("similar", "More like this", () => findLike(match)),
    menu("routes", "Route", routes, { class: "up terse" }),
    view.value !== "classes" && menu("tag", "Class", labels, { class: "up terse labelling" }),
  ];
}

function elsewhere(screen, clip) {
  const choices = ({ close }) =>
    otherCameras(screen, playing.value.camera, (other) => {
      close();
      clip.value = other ?? clipOf(playing.value);
    });
  const hasOthers = status.value.cameras.length > 1;
  return hasOthers && menu("camera", "Other cameras", choices, { class: "up terse" });
}

function downloadMenu(screen, shown) {
  const choices = () => downloads(shown, screen.playback.value);
  return menu("download", "Download", choices, { class: "up right push" });
}

function terse(iconName, label, action, attributes) {
  const named = { class: "terse", title: label, "data-key": label };
  return button(iconName, label, action, { ...named, ...attributes });
}
