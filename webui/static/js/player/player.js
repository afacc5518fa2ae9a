// The player: one match at a time, with its transport controls and its keys.

import { fill, h, isTyping } from "../core/dom.js";
import { formatDateTime, formatElapsed } from "../core/format.js";
import { icon } from "../core/icons.js";
import { Signal, watch } from "../core/signal.js";
import { button, iconButton, select } from "../core/widgets.js";
import { isOnTransientEntry, pushTransientEntry } from "../state/navigation.js";
import { latestVersionOf, playing, playNeighbour, results } from "../state/results.js";
import { classBadge, colourSwatches } from "../tracks/labels.js";
import { actionRow } from "./actions.js";
import { clipOf, clockText } from "./clip.js";
import { doubtsRow } from "./corrections.js";
import { ClipViewer } from "./viewer.js";

export function player() {
  const viewer = new ClipViewer();
  const clip = new Signal();
  const heading = h("div.heading");
  const back = button("stepBack", "Back", goBack, { title: "Back to the picture (Esc)" });
  const element = h("section.player", { tabindex: -1, "aria-label": "Player" });
  const rows = [transportControls(viewer, playNeighbour), doubtsRow(viewer, clip)];
  fill(element, h("div.row", {}, back, heading), viewer.element, rows, actionRow(viewer, clip));

  watch([playing], (match) => (clip.value = match && clipOf(match)));
  watch([clip], (shown) => {
    element.hidden = !shown;
    if (!shown) return viewer.close();
    pushTransientEntry();
    viewer.open(shown);
    if (!element.contains(document.activeElement)) element.focus();
  });
  watch(
    [clip, viewer.playback, results],
    (shown, playback) => shown && fill(heading, headingContent(shown, playback)),
  );
  // A clicked button would keep the focus, and Space would press it again instead of pausing.
  element.addEventListener("click", ({ detail, target }) => {
    if (detail > 0 && target.closest("button") && !target.closest("[open]")) element.focus();
  });
  addEventListener("popstate", closePlayer);
  document.addEventListener("keydown", (event) => clip.value && onKey(event, viewer));
  return element;
}

/** Close the player through the history, so that our Back button and the browser's agree. */
function goBack() {
  if (isOnTransientEntry()) history.back();
  else closePlayer();
}

function closePlayer() {
  playing.value = null;
}

function headingContent({ match, camera: { name, time_zone: zone } }, playback) {
  const video = match?.video ?? playback?.parts[0].video;
  const moment = match ? match.started_at : playback?.started_at;
  const when = moment ? formatDateTime(moment, zone) : match && formatElapsed(match.start);
  const imported = match?.source_id && `id ${match.source_id} in the imported file`;
  const about = [name, video, match && `track ${match.track}`, imported, match?.route];
  return [
    h(
      "div.ellipsis",
      {},
      h("h2", {}, when ?? "…"),
      h("small", {}, about.filter(Boolean).join(" · ")),
    ),
    match &&
      h("div.appearance.push", {}, colourSwatches(match), classBadge(latestVersionOf(match))),
  ];
}

/** The commands of the keys that play, pause and step a clip. */
export function transportKeys(viewer) {
  return {
    " ": () => viewer.toggle(),
    ArrowLeft: () => viewer.step(-1),
    ArrowRight: () => viewer.step(1),
  };
}

function onKey(event, viewer) {
  const commands = {
    ...transportKeys(viewer),
    ArrowUp: () => playNeighbour(-1),
    ArrowDown: () => playNeighbour(1),
    Escape: goBack,
  };
  const pressesControl =
    event.key === " " && event.target.closest("button, summary, [type=checkbox]");
  if (isTyping(event) || event.altKey || pressesControl || !(event.key in commands)) return;
  event.preventDefault();
  commands[event.key]();
}

const RATES = [0.25, 0.5, 1, 2, 4].map((rate) => [rate, `${rate}×`]);

/** The buttons and slider that play, step, scrub and set the speed. `onSkip` is given 1 or -1. */
export function transportControls(viewer, onSkip) {
  const toggle = iconButton("pause", "Pause", () => viewer.toggle(), { class: "toggle" });
  const oninput = ({ target }) => viewer.seek(Number(target.value));
  const scrubber = h("input", { type: "range", step: "any", "aria-label": "Position", oninput });
  const clock = h("span.clock", { role: "timer" });
  const onchange = ({ target }) => (viewer.rate = Number(target.value));

  watch([viewer.isPaused], (isPaused) => {
    fill(toggle, icon(isPaused ? "play" : "pause"));
    toggle.ariaLabel = toggle.title = isPaused ? "Play" : "Pause";
  });
  watch([viewer.playback, viewer.time], (playback, time) => {
    Object.assign(scrubber, { disabled: !playback, min: playback?.start, max: playback?.end });
    // Writing to it during a drag would pull it back to the frame that is still on show.
    if (!scrubber.matches(":active")) scrubber.value = playback ? time : 0;
    clock.textContent = playback ? clockText(playback, time) : "";
  });
  return h(
    "div.row.transport",
    {},
    onSkip && iconButton("previous", "Previous match", () => onSkip(-1)),
    iconButton("stepBack", "Previous frame", () => viewer.step(-1)),
    toggle,
    iconButton("stepForward", "Next frame", () => viewer.step(1)),
    onSkip && iconButton("next", "Next match", () => onSkip(1)),
    scrubber,
    clock,
    select(RATES, 1, { "aria-label": "Speed", onchange }),
  );
}
