// The query's drawn conditions in words, each with its own settings.

import { h } from "../core/dom.js";
import { edit, preview } from "../core/state.js";
import { select } from "../core/widgets.js";
import { chip } from "../filters/chips.js";
import { DEFAULT_TOLERANCE } from "./shapes.js";
import { hasSketch, NO_AREA, NO_LINE, NO_SKETCH } from "./tools.js";

const DIRECTIONS = [
  ["drawn", "As drawn"],
  ["either", "Either way"],
];
const EXTENTS = [
  ["auto", "Whole or part"],
  ["whole", "Whole journey"],
  ["part", "Any part"],
];
const CROSSINGS = [
  ["either", "Either way"],
  ["left_to_right", "One way"],
  ["right_to_left", "The other way"],
];

export function conditionChips(asked) {
  const marks = (asked.right?.length ?? 0) + (asked.wrong?.length ?? 0);
  return [
    hasSketch(asked) && sketchChip(asked),
    asked.area && areaChip(asked),
    asked.line && lineChip(asked),
    asked.trip && chip(tripText(asked.trip), { trip: null }),
    marks > 0 && chip(`${marks} marked`, { right: null, wrong: null }),
  ];
}

export function tripText({ origin, destination }) {
  return `${origin ?? "Elsewhere"} → ${destination ?? "elsewhere"}`;
}

function sketchChip(asked) {
  const tolerance = h("input", {
    type: "range",
    min: 0.005,
    max: 0.15,
    step: 0.005,
    value: asked.tolerance ?? DEFAULT_TOLERANCE,
    "data-key": "tolerance",
    oninput: ({ target }) => preview({ tolerance: target.valueAsNumber }),
    onchange: ({ target }) => edit({ tolerance: target.valueAsNumber }),
  });
  const anywhere = h("input", {
    type: "checkbox",
    checked: asked.anywhere,
    "data-key": "anywhere",
    onchange: ({ target }) => edit({ anywhere: target.checked || null }),
  });
  return chip(
    asked.like_track ? `Like track ${asked.like_track}` : "Path",
    NO_SKETCH,
    h("label.row", {}, "Tolerance", tolerance),
    choice(asked, "direction", "Direction", DIRECTIONS),
    choice(asked, "extent", "Extent", EXTENTS),
    h("label.row", { title: "This shape, anywhere in the picture" }, anywhere, "Anywhere"),
  );
}

function areaChip({ area, then_area: second, dwell_seconds: dwell }) {
  const name = (figure, drawn) => (typeof figure === "string" ? figure : drawn);
  const where = second ? `${name(area, "A")}, then ${name(second, "B")}` : name(area, "the area");
  if (dwell === undefined) return chip(`Entered ${where}`, NO_AREA);
  const onchange = ({ target }) => edit({ dwell_seconds: Number(target.value) });
  const seconds = h("input", {
    type: "number",
    min: 0,
    step: "any",
    value: dwell,
    "data-key": "dwell",
    onchange,
  });
  return chip(`Stayed in ${where}`, NO_AREA, h("label.row", {}, "for at least", seconds, "s"));
}

function lineChip(asked) {
  const isSaved = typeof asked.line === "string";
  const ways =
    asked.crossing === "wrong_way" ? [...CROSSINGS, ["wrong_way", "The wrong way"]] : CROSSINGS;
  return chip(
    `Crossed ${isSaved ? asked.line : "the line"}`,
    NO_LINE,
    choice(asked, "crossing", "Way across", ways),
  );
}

/** The first choice is the server's default, and is left out of the query. */
function choice(asked, field, label, choices) {
  const onchange = ({ target }) => edit({ [field]: target.selectedIndex ? target.value : null });
  return select(choices, asked[field], { "aria-label": label, "data-key": field, onchange });
}
