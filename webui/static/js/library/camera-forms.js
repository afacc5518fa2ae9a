// The dialogs that change a camera. Each resolves when it has closed.

import { address, post, send, upload } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { status } from "../core/state.js";
import { field, select } from "../core/widgets.js";
import { notePictureChange } from "../stage/picture.js";

export function editSettings(camera) {
  const zones = new Set(["UTC", camera.time_zone, ...Intl.supportedValuesOf("timeZone")]);
  const offset = {
    name: "offset",
    type: "number",
    step: "any",
    value: camera.clock_offset_seconds,
  };
  return openDialog({
    title: camera.name,
    action: "Save",
    content: [
      field(
        "Name",
        h("input", { name: "name", value: camera.name, required: true, maxlength: 200 }),
      ),
      field("Time zone", select([...zones], camera.time_zone, { name: "zone" })),
      field(
        "Clock offset in seconds",
        h("input", offset),
        "If the recorder is a minute slow, give 60.",
      ),
    ],
    submit: (values) =>
      send("PATCH", `/cameras/${camera.id}`, {
        name: values.name.trim(),
        time_zone: values.zone,
        clock_offset_seconds: Number(values.offset),
      }),
  });
}

export function choosePicture(camera) {
  const input = h("input", {
    name: "file",
    type: "file",
    accept: "image/jpeg,image/png",
    required: true,
  });
  return openDialog({
    title: `The picture of ${camera.name}`,
    action: "Replace",
    content: field("JPEG or PNG", input, "It must show the same view as the footage."),
    submit: async ({ file }) => {
      await upload("PUT", address(`/cameras/${camera.id}/picture.jpg`), file);
      notePictureChange();
    },
  });
}

export function merge(camera) {
  const others = status.value.cameras.filter(({ id }) => id !== camera.id).map(({ name }) => name);
  const hint =
    "For two cameras that are really one view. The other's picture and settings are kept.";
  return openDialog({
    title: `Merge ${camera.name}`,
    action: "Merge",
    content: field("Move all its videos into", select(others, null, { name: "into" }), hint),
    submit: ({ into }) => post(`/cameras/${camera.id}/merge`, { into }),
  });
}

export function split(camera) {
  const choice = ({ id, name }) =>
    h(
      "label.row",
      {},
      h("input", { type: "checkbox", name: "video", value: id }),
      h("span.cut", {}, name),
    );
  const videos = status.value.videos.filter((video) => video.camera === camera.name);
  return openDialog({
    title: `Split ${camera.name}`,
    action: "Split",
    content: [
      h("fieldset", {}, h("legend", {}, "Videos that show another view"), videos.map(choice)),
      field("Their camera's name", h("input", { name: "into", required: true, maxlength: 200 })),
    ],
    submit: ({ into }, form) =>
      post("/cameras/split", {
        into: into.trim(),
        videos: new FormData(form).getAll("video").map(Number),
      }),
  });
}
