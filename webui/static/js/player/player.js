// The player: one match at a time, with its controls and its keys.

import { fill, h, isTyping, refill } from "../core/dom.js";
import { clockTime, dayAndTime } from "../core/format.js";
import { Signal, watch } from "../core/signal.js";
import { camera, query, status } from "../core/state.js";
import { button, iconButton, menu } from "../core/widgets.js";
import { markButtons } from "../search/card.js";
import { routeChoices } from "../search/routes.js";
import { playing, playNeighbour, spanOf } from "../search/session.js";
import { shapesOf } from "../search/shapes.js";
import { findLike } from "../search/tools.js";
import { downloads } from "./downloads.js";
import { otherCameras } from "./other-cameras.js";
import { Screen } from "./screen.js";
import { transport } from "./transport.js";

const LEAD_IN_SECONDS = 1.5;
const MORE_LEAD_IN_SECONDS = 5;
// A browser buffers only so much, so a longer match is played in turns.
const LONGEST_TURN_SECONDS = 240;
const LONGEST_LEAD_IN_SECONDS = 60;

export function player() {
  const screen = new Screen();
  /** What is on the screen: see `Screen.open`. Another camera's footage has no `match`. */
  const clip = new Signal();
  const showsOverlay = new Signal(true);
  const heading = h("div.row");
  const actions = h("div.row.wrap");
  const element = h("section.player", { tabindex: -1, "aria-label": "Player" });
  fill(element, heading, screen.element, transport(screen), actions);

  watch([playing], (match) => (clip.value = match && clipOf(match)));
  watch([clip], (shown) => {
    element.hidden = !shown;
    if (!shown) return screen.close();
    screen.open(shown);
    if (!element.contains(document.activeElement)) element.focus();
  });
  watch(
    [clip, screen.playback],
    (shown, playback) => shown && refill(heading, title(shown, playback)),
  );
  watch([clip, showsOverlay, query], (shown, isShown) => {
    screen.showsOverlay = isShown;
    if (shown)
      refill(actions, shown.match && matchActions(clip, showsOverlay), sharedActions(screen, clip));
  });
  document.addEventListener("keydown", (event) => clip.value && onKey(event, screen));
  return element;
}

function clipOf(match, leadIn = LEAD_IN_SECONDS, start = spanOf(match).start) {
  const end = Math.min(spanOf(match).end, start + LONGEST_TURN_SECONDS);
  return {
    match,
    camera: camera.value,
    path: `/tracks/${match.track}`,
    span: { start, end, lead_in: leadIn },
    hasFootage: match.clip_url !== null,
    shapes: shapesOf(query.value).map(({ kind, points, way }) => ({
      kind,
      points,
      way,
      tone: "faint",
    })),
  };
}

function title({ match, camera: { name, time_zone: zone } }, playback) {
  const video = match?.video ?? playback?.parts[0].video;
  const moment = match ? match.started_at : playback?.started_at;
  const when = moment ? dayAndTime(moment, zone) : match && clockTime(match.start);
  const about = [name, video, match && `track ${match.source_id ?? match.track}`, match?.route];
  return [
    button("stepBack", "Back", () => (playing.value = null), {
      "data-key": "back",
      title: "Back to the picture (Esc)",
    }),
    h("div.cut", {}, h("h2", {}, when ?? "…"), h("small", {}, about.filter(Boolean).join(" · "))),
  ];
}

function matchActions(clip, showsOverlay) {
  const { match, span } = clip.value;
  const earlier = () =>
    (clip.value = clipOf(match, span.lead_in + MORE_LEAD_IN_SECONDS, span.start));
  const later = () => (clip.value = clipOf(match, LEAD_IN_SECONDS, span.end));
  return [
    button("leadIn", "More lead-in", earlier, {
      "data-key": "lead-in",
      class: "terse",
      disabled: span.lead_in >= Math.min(span.start, LONGEST_LEAD_IN_SECONDS),
    }),
    span.end < spanOf(match).end && button("next", "Next part", later, { "data-key": "part" }),
    iconButton("eye", "Box and trail", () => (showsOverlay.value = !showsOverlay.value), {
      "data-key": "overlay",
      "aria-pressed": showsOverlay.value,
    }),
    markButtons(match),
    button("similar", "More like this", () => findLike(match), { class: "terse" }),
    menu("routes", "Route", ({ close }) => routeChoices(match, close), { class: "up terse" }),
  ];
}

function sharedActions(screen, clip) {
  const show = (other) => (clip.value = other ?? clipOf(playing.value));
  const elsewhere = ({ close }) =>
    otherCameras(screen, playing.value.camera, (other) => (close(), show(other)));
  return [
    status.value.cameras.length > 1 &&
      menu("camera", "Other cameras", elsewhere, { class: "up terse" }),
    clip.value.hasFootage &&
      menu("download", "Download", () => downloads(clip.value, screen.playback.value), {
        class: "up right push",
      }),
  ];
}

function onKey(event, screen) {
  const actions = {
    " ": () => screen.toggle(),
    ArrowLeft: () => screen.step(-1),
    ArrowRight: () => screen.step(1),
    ArrowUp: () => playNeighbour(-1),
    ArrowDown: () => playNeighbour(1),
    Escape: () => (playing.value = null),
  };
  const pressesControl =
    event.key === " " && event.target.closest("button, summary, [type=checkbox]");
  if (isTyping(event) || event.altKey || pressesControl || !(event.key in actions)) return;
  event.preventDefault();
  actions[event.key]();
}
