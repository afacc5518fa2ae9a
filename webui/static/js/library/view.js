// The library: adding footage, and the cameras and videos that the archive holds.

import { h } from "../core/dom.js";
import { addFootage } from "./add.js";
import { cameraList } from "./cameras.js";
import { videoList } from "./videos.js";

export function libraryView() {
  return h("div.library", {}, addFootage(), cameraList(), videoList());
}
