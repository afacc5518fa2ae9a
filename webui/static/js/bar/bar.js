// The bar at the top: the camera, the views, and what belongs to none of them.

import { fill, h, refill } from "../core/dom.js";
import { counted } from "../core/format.js";
import { watch } from "../core/signal.js";
import { camera, go, status, view } from "../core/state.js";
import { button, iconButton, menu } from "../core/widgets.js";
import { jobs, shareDone } from "../jobs/following.js";
import { preview } from "../stage/picture.js";
import { showHelp } from "./help.js";
import { toggleTheme } from "./theme.js";

const VIEWS = [
  ["search", "search", "Search"],
  ["unusual", "unusual", "Unusual"],
  ["counts", "counts", "Counts"],
  ["classes", "tag", "Classes"],
  ["library", "folder", "Library"],
];

export function topBar() {
  const theme = iconButton("theme", "Switch between light and dark", toggleTheme);
  const help = iconButton("help", "Help", showHelp);
  return [cameraMenu(), navigation(), h("div.row.push", {}, activity(), theme, help)];
}

function cameraMenu() {
  const choices = ({ close }) => status.value.cameras.map((each) => cameraChoice(each, close));
  const element = menu("camera", "", choices, { class: "cameras" });
  watch([camera], (current) => {
    element.hidden = !current;
    element.querySelector("summary").ariaLabel = `Camera: ${current?.name}`;
    element.querySelector("summary span").textContent = current?.name;
  });
  return element;
}

function cameraChoice(choice, close) {
  const onclick = () => {
    close();
    go(view.value === "library" ? "search" : view.value, { camera: choice.name });
  };
  const about = h("span", {}, choice.name, h("small", {}, counted(choice.tracks, "track")));
  const current = choice.id === camera.value.id && { "aria-current": true };
  return h("button.plain", { onclick, ...current }, preview(choice), about);
}

function navigation() {
  const element = h("nav.row", { "aria-label": "Views" });
  const link = ([name, iconName, label]) =>
    button(iconName, label, () => go(name), {
      class: "plain",
      disabled: !camera.value && name !== "library",
      title: label,
      "data-key": name,
      ...(name === view.value && { "aria-current": "page" }),
    });
  watch([view, camera], () => refill(element, VIEWS.map(link)));
  return element;
}

function activity() {
  const element = h("button.plain.quiet", { onclick: () => go("library") });
  watch([jobs], (all) => {
    const running = all.find(({ state }) => state === "running");
    element.hidden = !running;
    fill(element, running && `Working ${Math.floor(100 * (shareDone(running) ?? 0))}%`);
  });
  return element;
}
