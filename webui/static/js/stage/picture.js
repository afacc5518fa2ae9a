// A camera's picture, as large as its place allows, with layers drawn over it.

import { address } from "../core/api.js";
import { h, svg } from "../core/dom.js";
import { Plane } from "./geometry.js";

let pictureChanges = 0;

/** Browsers keep showing a picture that they have loaded, unless its address changes. */
export function notePictureChange() {
  pictureChanges += 1;
}

/** A small picture of a camera, for lists. */
export function preview(camera) {
  if (!camera.has_picture) return h("span.blank");
  return h("img", { loading: "lazy", src: pictureAddress(camera), alt: "" });
}

export function pictureAddress(camera) {
  return (
    address(`/cameras/${camera.id}/picture.jpg`) + (pictureChanges ? `?${pictureChanges}` : "")
  );
}

export class Picture {
  #image = h("img", { alt: "", draggable: "false" });
  plane = new Plane({ width: 16, height: 9 });
  drawing = svg("svg.drawing");

  /** `layers` lie between the picture and the drawing. */
  constructor(...layers) {
    this.frame = h("div.frame", {}, this.#image, layers, this.drawing);
    this.element = h("div.picture", {}, this.frame);
  }

  show(camera) {
    this.plane = new Plane(camera);
    this.drawing.setAttribute("viewBox", this.plane.viewBox);
    this.element.style.setProperty("--aspect", camera.width / camera.height);
    this.#image.hidden = !camera.has_picture;
    if (camera.has_picture) this.#image.src = pictureAddress(camera);
  }
}
