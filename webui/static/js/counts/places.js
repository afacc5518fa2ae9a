// Drawing, changing and deleting a camera's named lines and areas.

import { address, request, send } from "../core/api.js";
import { places, reloadPlaces, shapeOfPlace } from "../core/camera-data.js";
import { askForName } from "../core/dialog.js";
import { h, refill } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Signal, watch } from "../core/signal.js";
import { camera } from "../core/state.js";
import { iconButton, notice, reporting, segmented, select } from "../core/widgets.js";
import { Stage } from "../stage/stage.js";

const KINDS = [
  ["area", "Area"],
  ["line", "Line"],
];
const PERMITTED = [
  ["", "Both ways"],
  ["left_to_right", "Only one way"],
  ["right_to_left", "Only the other"],
];

const kind = new Signal("area");

export function placeEditor() {
  const stage = new Stage();
  const draw = (all) => stage.draw("shapes", all.map(editable));
  const editable = (place) => {
    const onEdit = (points, isFinished) => {
      const moved = { ...place, [place.line ? "line" : "area"]: points };
      if (isFinished) reporting(() => save(moved))();
      else draw(places.value.map((each) => (each.name === place.name ? moved : each)));
    };
    return { ...shapeOfPlace(place), onEdit };
  };
  watch([camera], (current) => current && stage.show(current));
  watch([kind], (chosen) =>
    stage.use({ kind: chosen, onDrawn: (points) => add({ [chosen]: points }) }),
  );
  watch([places, camera], draw);
  return h("section.editor", { "aria-label": "Places on the picture" }, stage.element);
}

export function placeList() {
  const tools = h("div.push");
  const list = h("div.scroll");
  const advice = "Draw an area over each way in and out, or a line across a passage.";
  watch([kind], (chosen) =>
    refill(
      tools,
      segmented("Draw", KINDS, chosen, (next) => (kind.value = next)),
    ),
  );
  watch([places], (all) =>
    refill(list, all.length ? all.map(row) : notice("area", "No places yet", advice)),
  );
  return h(
    "section.side.panel",
    { "aria-label": "Places" },
    h("header", {}, h("div.row", {}, h("h2", {}, "Places"), tools)),
    list,
  );
}

function row(place) {
  const { name, line, permitted } = place;
  const onchange = reporting(({ target }) => save({ ...place, permitted: target.value || null }));
  const remove = async () => {
    await request(address(`/cameras/${camera.value.id}/places`, { name }), { method: "DELETE" });
    await reloadPlaces();
  };
  return h(
    "div.row",
    {},
    icon(line ? "line" : "area"),
    h("span.cut", {}, name),
    h("span.push"),
    line &&
      select(PERMITTED, permitted, {
        "aria-label": `Permitted way across ${name}`,
        "data-key": name,
        onchange,
      }),
    iconButton("trash", `Delete ${name}`, remove),
  );
}

function add(figure) {
  const submit = (name) => {
    if (places.value.some((place) => place.name === name)) {
      throw new Error(`there is a place "${name}" already`);
    }
    return save({ name, ...figure });
  };
  return askForName(`Name this ${kind.value}`, "", submit);
}

/** The list is read again even after a refusal, which puts a dragged corner back. */
function save(place) {
  return send("PUT", `/cameras/${camera.value.id}/places`, place).finally(reloadPlaces);
}
