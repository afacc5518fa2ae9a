// A picture to draw on, with mouse, touch, pen or keyboard.

import { fill, refill, svg } from "../core/dom.js";
import { Diagram } from "./diagram.js";
import { tidy } from "./geometry.js";
import { ARROW_KEYS, handles, nudged } from "./handles.js";
import { mark } from "./marks.js";
import { Pen } from "./pen.js";

const DRAG_PIXELS = 6;
const INSTRUCTIONS =
  "Picture to draw on. The arrow keys move a cursor, Space adds a point and Enter finishes.";

export class Stage extends Diagram {
  #handles = svg("g.handles");
  #draft = svg("g.pen");
  #pen;
  #tool;
  #cameraId;
  #cursor = null;
  /** The pointer that is down: where it began, and the handle it holds, if any. */
  #press = null;

  constructor() {
    super();
    this.drawing.append(this.#handles, this.#draft);
    Object.assign(this.frame, { tabIndex: 0, role: "application", ariaLabel: INSTRUCTIONS });
    this.frame.classList.add("drawable");
    this.frame.onpointerdown = (event) => this.#onPointerDown(event);
    this.frame.onpointermove = (event) => this.#onPointerMove(event);
    this.frame.onpointerup = this.frame.onpointercancel = (event) => this.#onPointerUp(event);
    this.frame.onpointerleave = () => this.#moveCursor(null);
    this.frame.onblur = () => this.letGo();
    this.frame.onkeydown = (event) => this.#onKey(event);
  }

  show(camera) {
    super.show(camera);
    if (this.#tool && camera.id !== this.#cameraId) this.use(this.#tool);
    this.#cameraId = camera.id;
  }

  /** Draw shapes of `tool.kind` from now on, and hand them to `tool.onDrawn`. */
  use(tool) {
    this.#tool = tool;
    this.#pen = new Pen(tool.kind, this.plane, tool.onDrawn);
    this.#drawPen();
  }

  /** Leave a shape that is being placed point by point, so that the next click starts another. */
  letGo() {
    this.#pen.cancel();
    this.#drawPen();
  }

  draw(layer, shapes) {
    super.draw(layer, shapes);
    if (layer !== "shapes") return;
    const grab = (event, move) => this.#hold(event, move);
    const editable = shapes.filter((shape) => shape.onEdit);
    refill(
      this.#handles,
      editable.map((shape, n) => handles(this.plane, shape, n, grab)),
    );
  }

  #onPointerDown(event) {
    if (!this.#press) this.#hold(event, null);
  }

  #hold(event, move) {
    if (!event.isPrimary || event.button !== 0) return;
    this.#press = { start: event, move, isDrag: false };
  }

  #onPointerMove(event) {
    if (!event.isPrimary) return;
    if (event.buttons === 0) this.#press = null; // It was released outside the picture.
    const press = this.#press;
    const point = this.#pointAt(event);
    if (press && !press.isDrag && pixelsBetween(press.start, event) > DRAG_PIXELS) {
      press.isDrag = true;
      this.frame.setPointerCapture(event.pointerId);
    }
    if (press?.isDrag && press.move) press.move(point, false);
    else if (press?.isDrag) this.#pen.drag(this.#pointAt(press.start), point);
    this.#moveCursor(point);
  }

  #onPointerUp(event) {
    const press = this.#press;
    if (!press || !event.isPrimary) return;
    this.#press = null;
    if (event.type === "pointercancel") this.#pen.cancel();
    else if (press.move) press.isDrag && press.move(this.#pointAt(event), true);
    else if (press.isDrag) this.#pen.lift();
    else this.#pen.place(this.#pointAt(event));
    this.#drawPen();
  }

  #onKey(event) {
    const cursor = this.#cursor ?? [0.5, 0.5];
    const isOpen = this.#pen.points.length > 0;
    if (event.target !== this.frame) return;
    if (event.key in ARROW_KEYS) this.#cursor = nudged(cursor, event);
    else if (event.key === " ") this.#pen.place((this.#cursor = cursor));
    else if (isOpen && event.key === "Enter") this.#pen.finish();
    else if (isOpen && event.key === "Escape") this.#pen.cancel();
    else if (isOpen && event.key === "Backspace") this.#pen.takeBack();
    else return;
    event.preventDefault();
    event.stopPropagation();
    this.#drawPen({ showCursor: true });
  }

  #moveCursor(point) {
    this.#cursor = point;
    this.#drawPen();
  }

  #drawPen({ showCursor = false } = {}) {
    const { kind, points, isStroking } = this.#pen;
    const ahead = isStroking || !this.#cursor ? [] : [this.#cursor];
    const at = (point) => ({ transform: `translate(${this.plane.at(point)})` });
    this.frame.classList.toggle("open", points.length > 0);
    this.frame.classList.toggle("stroking", isStroking);
    fill(
      this.#draft,
      points.length > 0 && mark(this.plane, { kind, points: [...points, ...ahead], tone: "draft" }),
      !isStroking && points.map((point) => svg("circle.dot", { r: 5, ...at(point) })),
      showCursor &&
        this.#cursor &&
        svg("path.cursor", { d: "M-14 0H14M0-14V14", ...at(this.#cursor) }),
    );
  }

  #pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.frame.getBoundingClientRect();
    return tidy([(clientX - left) / width, (clientY - top) / height]);
  }
}

function pixelsBetween(one, other) {
  return Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
}
