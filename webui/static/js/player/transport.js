// Play, step, scrub and speed.

import { fill, h } from "../core/dom.js";
import { clockTime, timeOfDay } from "../core/format.js";
import { icon } from "../core/icons.js";
import { watch } from "../core/signal.js";
import { cameraNamed } from "../core/state.js";
import { iconButton, select } from "../core/widgets.js";
import { playNeighbour } from "../matches/session.js";

const RATES = [0.25, 0.5, 1, 2, 4].map((rate) => [rate, `${rate}×`]);

export function transport(screen) {
  const toggle = iconButton("pause", "Pause", () => screen.toggle());
  const oninput = ({ target }) => screen.seek(Number(target.value));
  const scrubber = h("input", { type: "range", step: "any", "aria-label": "Position", oninput });
  const clock = h("span.clock", { role: "timer" });
  const onchange = ({ target }) => (screen.rate = Number(target.value));

  watch([screen.isPaused], (isPaused) => {
    fill(toggle, icon(isPaused ? "play" : "pause"));
    toggle.ariaLabel = toggle.title = isPaused ? "Play" : "Pause";
  });
  watch([screen.playback, screen.time], (playback, time) => {
    Object.assign(scrubber, { disabled: !playback, min: playback?.start, max: playback?.end });
    // Writing to it during a drag would pull it back to the frame that is still on show.
    if (!scrubber.matches(":active")) scrubber.value = playback ? time : 0;
    clock.textContent = playback ? reading(playback, time) : "";
  });
  return h(
    "div.row.transport",
    {},
    iconButton("previous", "Previous match", () => playNeighbour(-1)),
    iconButton("stepBack", "Previous frame", () => screen.step(-1)),
    toggle,
    iconButton("stepForward", "Next frame", () => screen.step(1)),
    iconButton("next", "Next match", () => playNeighbour(1)),
    scrubber,
    clock,
    select(RATES, 1, { "aria-label": "Speed", onchange }),
  );
}

/** The true time in milliseconds of a time on the playback's clock, or NaN if it is undated. */
export function momentOf({ started_at: startedAt, start }, time) {
  return Date.parse(startedAt) + Math.round((time - start) * 1000);
}

function reading(playback, time) {
  if (!playback.started_at) {
    const part = playback.parts.findLast(({ offset }) => offset <= time);
    return clockTime(time - (part?.offset ?? 0), 2);
  }
  const moment = momentOf(playback, time);
  const hundredths = String(Math.floor((moment % 1000) / 10)).padStart(2, "0");
  return `${timeOfDay(moment, cameraNamed(playback.camera).time_zone)}.${hundredths}`;
}
