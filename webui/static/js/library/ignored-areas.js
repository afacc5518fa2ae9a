// Marking the parts of a view in which movement is not to be tracked.

import { send } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { Signal, watch } from "../core/signal.js";
import { button } from "../core/widgets.js";
import { Stage } from "../stage/stage.js";

const ADVICE =
  "Drag a rectangle, or click its corners, over a screen, a road or a tree. It applies when the footage is next indexed.";

export function editIgnoredAreas(camera) {
  const areas = new Signal(camera.ignored_areas);
  const stage = new Stage();
  stage.show(camera);
  stage.use({ kind: "area", onDrawn: (points) => (areas.value = [...areas.value, points]) });
  const removeLast = button(
    "undo",
    "Remove the last",
    () => (areas.value = areas.value.slice(0, -1)),
  );

  watch([areas], (all) => {
    const shape = (points, n) => {
      const onEdit = (moved) => (areas.value = areas.value.with(n, moved));
      return { kind: "area", tone: "ignored", points, onEdit };
    };
    stage.draw("shapes", all.map(shape));
    removeLast.disabled = all.length === 0;
  });
  return openDialog({
    title: `Areas to ignore in ${camera.name}`,
    wide: true,
    action: "Save",
    content: [h("div.row", {}, h("p.quiet", {}, ADVICE), removeLast), stage.element],
    submit: () => send("PATCH", `/cameras/${camera.id}`, { ignored_areas: areas.value }),
  });
}
