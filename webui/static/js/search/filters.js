// The filters that searches and counts share: a form to set them, and chips that show them.

import { routes } from "../core/camera-data.js";
import { h } from "../core/dom.js";
import { clockTime, dayAndTime, fromWallClock, toWallClock } from "../core/format.js";
import { camera, edit, query, status } from "../core/state.js";
import { field, menu, select } from "../core/widgets.js";
import { chip } from "./conditions.js";

const FIELDS =
  "camera since until time_of_day video seconds min_speed max_speed min_size max_size route";
const END_OF_ANY_VIDEO = 1e9;

export function filtersOf(asked) {
  return Object.fromEntries(FIELDS.split(" ").map((name) => [name, asked[name]]));
}

export function filterMenu() {
  return menu("filter", "Filters", form, { class: "right terse filters" });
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

function percent(share) {
  return Number((share * 100).toPrecision(6));
}

function form() {
  const videos = status.value.videos.filter((video) => video.camera === camera.value.name);
  const isDated = camera.value.first !== null;
  const row = (...fields) => h("div.row", {}, fields);
  const seconds = { type: "number", min: 0, step: "any" };
  return [
    isDated && row(momentField("From", "since"), momentField("Until", "until")),
    isDated &&
      row(
        pairFields(
          ["Daily from", "Daily until"],
          "time_of_day",
          { type: "time" },
          ["00:00", "00:00"],
          String,
        ),
      ),
    row(
      pairFields(
        ["From second of the video", "Until second"],
        "seconds",
        seconds,
        [0, END_OF_ANY_VIDEO],
        Number,
      ),
    ),
    row(shareField("Least speed", "min_speed"), shareField("Greatest speed", "max_speed")),
    row(shareField("Least size", "min_size"), shareField("Greatest size", "max_size")),
    h("small", {}, "Size is in percent of the picture's diagonal, and speed in percent a second."),
    row(
      listField(
        "Video",
        "video",
        videos.map(({ id, name }) => [id, name]),
      ),
      listField(
        "Route",
        "route",
        (routes.value?.routes ?? []).map(({ name }) => [name, name]),
      ),
    ),
    isDated && h("small", {}, `Times are in ${camera.value.time_zone}.`),
  ];
}

function momentField(label, name) {
  const zone = camera.value.time_zone;
  const given = query.value[name];
  const onchange = ({ target }) => {
    // A year passes through 2, 20 and 202 as it is typed.
    if (target.validity.valid) {
      edit({ [name]: target.value ? fromWallClock(target.value, zone) : null });
    }
  };
  const limits = { min: "1900-01-02T00:00", max: "2200-01-01T00:00", step: 1 };
  const value = isAbsolute(given) ? toWallClock(given, zone) : given;
  return field(label, h("input", { type: "datetime-local", ...limits, value, onchange }));
}

/** A time without a zone, as one saved by a script, is already the camera's. */
function isAbsolute(text) {
  return /(Z|[+-]\d\d:\d\d)$/.test(text) && !Number.isNaN(Date.parse(text));
}

function shareField(label, name) {
  const value = name in query.value ? percent(query.value[name]) : "";
  const onchange = ({ target }) =>
    edit({ [name]: target.value ? target.valueAsNumber / 100 : null });
  return field(
    label,
    h("input", { type: "number", min: 0, step: "any", placeholder: "%", value, onchange }),
  );
}

/** Two inputs for one range. An empty one stands for its entry in `open`. */
function pairFields(labels, name, attributes, open, parse) {
  const onchange = () => {
    const ends = inputs.map(({ value }, n) => (value ? parse(value) : open[n]));
    edit({ [name]: String(ends) === String(open) ? null : ends });
  };
  const shown = (n) => (query.value[name]?.[n] === open[n] ? "" : query.value[name]?.[n]);
  const inputs = labels.map((_, n) => h("input", { ...attributes, value: shown(n), onchange }));
  return inputs.map((input, n) => field(labels[n], input));
}

function listField(label, name, entries) {
  const choices = [["", "Any"], ...entries];
  const onchange = ({ target }) => edit({ [name]: choices[target.selectedIndex][0] || null });
  return field(label, select(choices, query.value[name], { onchange }));
}
