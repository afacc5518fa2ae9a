// The filters in words, each as a chip that can be removed.

import { h } from "../core/dom.js";
import { clockTime, dayAndTime } from "../core/format.js";
import { camera, edit, status } from "../core/state.js";
import { iconButton } from "../core/widgets.js";
import { END_OF_ANY_VIDEO, isAbsolute, listOf, percent } from "./fields.js";

export function chipRow() {
  return h("div.chips", { tabindex: 0, role: "group", "aria-label": "Conditions" });
}

/** `removal` is the change that takes the condition out of the query. */
export function chip(text, removal, ...controls) {
  const remove = iconButton("close", `Remove: ${text}`, () => edit(removal));
  return h(
    "div.chip",
    { role: "group", "aria-label": text },
    h("span", {}, text),
    controls,
    remove,
  );
}

export function filterChips(asked) {
  const { since, until, time_of_day: hours, video, seconds, route } = asked;
  const moment = (text) => (isAbsolute(text) ? dayAndTime(text, camera.value.time_zone) : text);
  const videoName = status.value.videos.find(({ id }) => id === video)?.name ?? video;
  const inVideo = (time) => (time === END_OF_ANY_VIDEO ? "the end" : clockTime(time));
  return [
    (since || until) &&
      chip(range(since && moment(since), until && moment(until)), { since: null, until: null }),
    hours && chip(`Daily ${hours[0]} to ${hours[1]}`, { time_of_day: null }),
    video && chip(`In ${videoName}`, { video: null }),
    seconds && chip(range(inVideo(seconds[0]), inVideo(seconds[1])), { seconds: null }),
    shareChip(asked, "speed", "Speed"),
    shareChip(asked, "size", "Size"),
    route && chip(`On ${route}`, { route: null }),
    asked.classes && chip(`Is ${listOf(asked.classes).join(" or ")}`, { classes: null }),
    asked.colours && chip(`In ${listOf(asked.colours).join(" and ")}`, { colours: null }),
  ];
}

function range(from, until) {
  return [from && `From ${from}`, until && `${from ? "to" : "Until"} ${until}`]
    .filter(Boolean)
    .join(" ");
}

function shareChip(asked, name, label) {
  const [least, most] = [asked[`min_${name}`], asked[`max_${name}`]];
  const bounds = [
    least !== undefined && `≥ ${percent(least)}%`,
    most !== undefined && `≤ ${percent(most)}%`,
  ];
  const text = bounds.filter(Boolean).join(", ");
  return text !== "" && chip(`${label} ${text}`, { [`min_${name}`]: null, [`max_${name}`]: null });
}
