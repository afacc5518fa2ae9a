// A camera's common routes: listing them, naming them, and correcting a track's.

import { post, send } from "../core/api.js";
import { routes } from "../core/camera-data.js";
import { askForName } from "../core/dialog.js";
import { fill, h, svg } from "../core/dom.js";
import { counted } from "../core/format.js";
import { watch } from "../core/signal.js";
import { camera, edit, refreshStatus } from "../core/state.js";
import { iconButton, menuItem, toast } from "../core/widgets.js";
import { pointingAt } from "../matches/session.js";
import { Plane } from "../stage/geometry.js";
import { mark } from "../stage/marks.js";
import { pictureAddress } from "../stage/picture.js";

export function routeList() {
  const list = h("ul.routes");
  const lost = h("small");
  const heading = h("h3.divider", {}, "Common routes");
  watch([routes], (answer) => {
    heading.hidden = !answer?.routes.length;
    const count = answer?.lost_corrections.length;
    fill(
      lost,
      count > 0 && `${counted(count, "corrected track")} could not be found after indexing again.`,
    );
    fill(list, answer?.routes.map(row));
  });
  return h("div", {}, heading, list, lost);
}

/** The choices of a menu that puts a match's track on another route. */
export function routeChoices(match, close) {
  const choice = (route) => {
    const move = async () => {
      await send("PUT", `/tracks/${match.track}/route`, { route });
      close();
      toast(route ? `The track is now on ${route}.` : "The track is now on no route.");
      await refreshStatus();
    };
    return menuItem(route ?? "No route", move, { "aria-pressed": route === match.route });
  };
  return [...(routes.value?.routes ?? []).map(({ name }) => name), null].map(choice);
}

function row(route) {
  const about = h("span.cut", {}, route.name, h("small", {}, counted(route.tracks, "track")));
  return h(
    "li.row",
    pointingAt(() => route),
    h(
      "button.plain",
      { onclick: () => edit({ route: route.name }) },
      outline(route),
      about,
      sparkline(route.counts),
    ),
    iconButton("edit", `Rename ${route.name}`, () => rename(route)),
  );
}

function rename({ name }) {
  const submit = async (newName) => {
    await post(`/cameras/${camera.value.id}/routes/rename`, { route: name, name: newName });
    await refreshStatus();
  };
  return askForName("Name this route", name, submit, "Another route's name merges the two.");
}

function outline({ path }) {
  const plane = new Plane(camera.value);
  const whole = { width: "100%", height: "100%", preserveAspectRatio: "none" };
  const backdrop =
    camera.value.has_picture && svg("image", { href: pictureAddress(camera.value), ...whole });
  const attributes = { viewBox: plane.viewBox, "aria-hidden": true };
  return svg(
    "svg.outline-of-route",
    attributes,
    backdrop,
    mark(plane, { kind: "path", tone: "track", points: path }),
  );
}

function sparkline(counts) {
  const most = Math.max(1, ...counts);
  const bars = counts.map((count, n) => `M${n} 1v${-(count ?? 0) / most}h.8V1z`).join("");
  const attributes = {
    viewBox: `0 0 ${counts.length} 1`,
    preserveAspectRatio: "none",
    "aria-hidden": true,
  };
  return svg("svg.sparkline", attributes, svg("path", { d: bars }));
}
