// What a match is and which colours it has, in a few characters.

import { h } from "../core/dom.js";

// CSS knows every colour by its name, but means a red by this one.
const SHADES = { brown: "saddlebrown" };
const SOURCES = {
  label: "Labelled",
  import: "From the imported file",
  classifier: "By the classifier",
  detector: "By the detector",
};

export function looksOf({ class_name: name, class_source: source, colours }) {
  const tag =
    name && h("span.cut", { title: SOURCES[source] }, name, source === "classifier" && "?");
  return [colours.map((colour) => swatch(colour, { role: "img", "aria-label": colour })), tag];
}

export function swatch(colour, attributes = {}) {
  return h("span.swatch", {
    title: colour,
    style: `background: ${SHADES[colour] ?? colour}`,
    ...attributes,
  });
}
