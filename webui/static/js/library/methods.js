// Choosing the detector and the tracker for the footage that is added.

import { get } from "../core/api.js";
import { h, refill } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { latestOnly, Signal, watch } from "../core/signal.js";
import { field, reporting, select } from "../core/widgets.js";

const AGAIN = "Videos that were indexed another way will be indexed anew.";

/** `choice` is a signal of { camera, detector, tracker }, of which any may be undefined. */
export function methodFields(choice) {
  const known = new Signal();
  const element = h("div.stack");
  const load = latestOnly(async () => {
    known.value = await get("/methods", { camera: choice.value.camera });
  });
  watch([choice], reporting(load));
  watch([known, choice], (methods, { detector, tracker }) => {
    if (!methods) return;
    const fields = [
      methodField("Detector", "detector", methods.detectors, choice),
      methodField("Tracker", "tracker", methods.trackers, choice),
    ];
    refill(element, h("div.sources", {}, fields), (detector || tracker) && h("small", {}, AGAIN));
  });
  return element;
}

function methodField(label, name, methods, choice) {
  const usual = methods.find((method) => method.is_default);
  const shown = methods.find((method) => method.name === choice.value[name]) ?? usual;
  const choices = [["", `Default (${usual.name})`], ...methods.map((each) => each.name)];
  const onchange = ({ target }) =>
    (choice.value = { ...choice.value, [name]: target.value || undefined });
  const list = select(choices, choice.value[name], { "data-key": name, onchange });
  return field(
    label,
    list,
    shown.problem ? h("span.problem", {}, sentence(shown.problem)) : shown.summary,
  );
}
