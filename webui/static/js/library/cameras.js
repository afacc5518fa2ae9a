// A card for each camera, with what can be done to it.

import { fill, h } from "../core/dom.js";
import { counted, day, duration } from "../core/format.js";
import { watch } from "../core/signal.js";
import { addressOf, refreshStatus, status } from "../core/state.js";
import { menu, menuItem } from "../core/widgets.js";
import { preview } from "../stage/picture.js";
import { choosePicture, editSettings, merge, split } from "./camera-forms.js";
import { editIgnoredAreas } from "./ignored-areas.js";

export function cameraList() {
  const cards = h("div.camera-cards");
  const section = h("section", {}, h("h2", {}, "Cameras"), cards);
  watch([status], ({ cameras }) => {
    section.hidden = cameras.length === 0;
    fill(cards, cameras.map(card));
  });
  return section;
}

function card(camera) {
  const href = addressOf("search", { camera: camera.name });
  const amounts = [
    counted(camera.tracks, "track"),
    counted(camera.videos, "video"),
    duration(camera.hours * 3600),
  ];
  return h(
    "article.panel",
    { "aria-label": camera.name },
    h("a", { href, "aria-label": `Search ${camera.name}` }, preview(camera)),
    h(
      "div.about",
      {},
      h("div.row", {}, h("h3.cut", {}, camera.name), actions(camera)),
      h("small", {}, amounts.join(" · ")),
      h("small", {}, period(camera)),
    ),
  );
}

function actions(camera) {
  const possible = [
    ["Name, time zone and clock", editSettings],
    ["Picture", choosePicture],
    ["Areas to ignore", editIgnoredAreas],
    status.value.cameras.length > 1 && ["Merge into another camera", merge],
    camera.videos > 1 && ["Split off some videos", split],
  ];
  const choices = ({ close }) =>
    possible.filter(Boolean).map(([label, action]) => {
      const run = async () => {
        close();
        await action(camera);
        await refreshStatus();
      };
      return menuItem(`${label}…`, run);
    });
  return menu("edit", "Edit", choices, { class: "push right up" });
}

function period({ first, last, time_zone: zone }) {
  if (!first) return "Undated";
  return `${[...new Set([day(first, zone), day(last, zone)])].join(" to ")} · ${zone}`;
}
