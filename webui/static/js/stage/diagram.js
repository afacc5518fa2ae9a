// A camera's picture with its heat map of movement, and layers of shapes.

import { address } from "../core/api.js";
import { fill, h, svg } from "../core/dom.js";
import { marks } from "./marks.js";
import { Picture } from "./picture.js";

const LAYERS = ["beneath", "matches", "shapes", "above"];

export class Diagram extends Picture {
  #layers = Object.fromEntries(LAYERS.map((name) => [name, svg(`g.${name}`)]));

  constructor() {
    const heat = h("img.heat", { alt: "", draggable: "false", loading: "lazy" });
    super(heat);
    this.heat = heat;
    fill(this.drawing, Object.values(this.#layers));
  }

  show(camera) {
    super.show(camera);
    // A new address makes the browser ask again once there are more tracks.
    this.heat.src = address(`/cameras/${camera.id}/heatmap.png`, { tracks: camera.tracks });
  }

  /** Replace the shapes of one of the `LAYERS`. */
  draw(layer, shapes) {
    fill(this.#layers[layer], marks(this.plane, shapes));
  }
}
