// The player: one match at a time, with its controls and its keys.

import { classOf, coloursOf } from "../classes/looks.js";
import { fill, h, isTyping, refill } from "../core/dom.js";
import { clockTime, dayAndTime } from "../core/format.js";
import { Signal, watch } from "../core/signal.js";
import { beginDetour, isOnDetour } from "../core/state.js";
import { button } from "../core/widgets.js";
import { playing, playNeighbour, results, upToDate } from "../matches/session.js";
import { actions } from "./actions.js";
import { clipOf } from "./clip.js";
import { Screen } from "./screen.js";
import { transport } from "./transport.js";

export function player() {
  const screen = new Screen();
  const clip = new Signal();
  const heading = h("div.row");
  const element = h("section.player", { tabindex: -1, "aria-label": "Player" });
  fill(element, heading, screen.element, transport(screen), actions(screen, clip));

  watch([playing], (match) => (clip.value = match && clipOf(match)));
  watch([clip], (shown) => {
    element.hidden = !shown;
    if (!shown) return screen.close();
    beginDetour();
    screen.open(shown);
    if (!element.contains(document.activeElement)) element.focus();
  });
  watch(
    [clip, screen.playback, results],
    (shown, playback) => shown && refill(heading, title(shown, playback)),
  );
  addEventListener("popstate", close);
  document.addEventListener("keydown", (event) => clip.value && onKey(event, screen));
  return element;
}

/** By way of the history, so that the browser's back button and ours stay in step. */
function leave() {
  if (isOnDetour()) history.back();
  else close();
}

function close() {
  playing.value = null;
}

function title({ match, camera: { name, time_zone: zone } }, playback) {
  const video = match?.video ?? playback?.parts[0].video;
  const moment = match ? match.started_at : playback?.started_at;
  const when = moment ? dayAndTime(moment, zone) : match && clockTime(match.start);
  const about = [name, video, match && `track ${match.source_id ?? match.track}`, match?.route];
  return [
    button("stepBack", "Back", leave, {
      "data-key": "back",
      title: "Back to the picture (Esc)",
    }),
    h("div.cut", {}, h("h2", {}, when ?? "…"), h("small", {}, about.filter(Boolean).join(" · "))),
    match && h("div.looks.push", {}, coloursOf(match), classOf(upToDate(match))),
  ];
}

function onKey(event, screen) {
  const commands = {
    " ": () => screen.toggle(),
    ArrowLeft: () => screen.step(-1),
    ArrowRight: () => screen.step(1),
    ArrowUp: () => playNeighbour(-1),
    ArrowDown: () => playNeighbour(1),
    Escape: leave,
  };
  const pressesControl =
    event.key === " " && event.target.closest("button, summary, [type=checkbox]");
  if (isTyping(event) || event.altKey || pressesControl || !(event.key in commands)) return;
  event.preventDefault();
  commands[event.key]();
}
