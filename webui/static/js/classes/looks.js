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

/** A classifier's guess has a question mark. */
export function classOf({ class_name: name, class_source: source }) {
  return (
    name && h("span.class.cut", { title: SOURCES[source] }, name, source === "classifier" && "?")
  );
}

export function coloursOf({ colours }) {
  return colours.map((colour) => swatch(colour, { role: "img", "aria-label": colour }));
}

export function swatch(colour, attributes = {}) {
  return h("span.swatch", {
    title: colour,
    style: `background: ${SHADES[colour] ?? colour}`,
    ...attributes,
  });
}
