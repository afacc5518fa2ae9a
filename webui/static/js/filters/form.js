// The form that sets the filters.

import { swatch } from "../classes/looks.js";
import { classes, routes } from "../core/camera-data.js";
import { h } from "../core/dom.js";
import { fromWallClock, toWallClock } from "../core/format.js";
import { camera, edit, query, status } from "../core/state.js";
import { field, menu, select } from "../core/widgets.js";
import { END_OF_ANY_VIDEO, isAbsolute, listOf, percent } from "./fields.js";

export function filterMenu() {
  return menu("filter", "Filters", form, { class: "right terse filters" });
}

function form() {
  const isDated = camera.value.first !== null;
  const videos = status.value.videos.filter((video) => video.camera === camera.value.name);
  const videoChoices = videos.map(({ id, name }) => [id, name]);
  const routeChoices = (routes.value?.routes ?? []).map(({ name }) => [name, name]);
  return [
    tickFields("Any of these classes", "classes", (name) => name),
    tickFields("All of these colours", "colours", (name) => [swatch(name), name]),
    isDated && [
      row(momentField("From", "since"), momentField("Until", "until")),
      row(hourFields()),
    ],
    row(secondFields()),
    row(shareField("Least speed", "min_speed"), shareField("Greatest speed", "max_speed")),
    row(shareField("Least size", "min_size"), shareField("Greatest size", "max_size")),
    h("small", {}, "Size is in percent of the picture's diagonal, and speed in percent a second."),
    row(listField("Video", "video", videoChoices), listField("Route", "route", routeChoices)),
    isDated && h("small", {}, `Times are in ${camera.value.time_zone}.`),
  ];
}

function row(...fields) {
  return h("div.row", {}, fields);
}

/** A box for each of the camera's classes or colours. */
function tickFields(legend, name, labelOf) {
  const ticked = () => listOf(query.value[name]);
  const tick = ({ name: value }) => {
    const onchange = ({ target }) => {
      const others = ticked().filter((each) => each !== value);
      edit({ [name]: target.checked ? [...others, value] : others });
    };
    const box = h("input", { type: "checkbox", checked: ticked().includes(value), onchange });
    return h("label.row", {}, box, labelOf(value));
  };
  const known = classes.value?.[name] ?? [];
  return known.length > 0 && h("fieldset.ticks", {}, h("legend", {}, legend), known.map(tick));
}

function hourFields() {
  const labels = ["Daily from", "Daily until"];
  return pairFields(labels, "time_of_day", { type: "time" }, ["00:00", "00:00"], String);
}

function secondFields() {
  const labels = ["From second of the video", "Until second"];
  const attributes = { type: "number", min: 0, step: "any" };
  return pairFields(labels, "seconds", attributes, [0, END_OF_ANY_VIDEO], Number);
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
