// Adding footage: a folder on the server, or files from this computer.

import { get, post } from "../core/api.js";
import { fill, h, refill } from "../core/dom.js";
import { Signal, watch } from "../core/signal.js";
import { status } from "../core/state.js";
import { button, reporting, select } from "../core/widgets.js";
import { followJobs, jobs } from "../jobs/following.js";
import { jobRow, progressRow } from "../jobs/rows.js";
import { methodFields } from "./methods.js";
import { sending, uploadPanel } from "./upload.js";

const SHOWN_JOBS = 5;

/** { camera, detector, tracker } for what is added. Any may be undefined. */
const choice = new Signal({});

export function addFootage() {
  const welcome = h(
    "p.quiet",
    {},
    "This archive has no tracks yet. Index some footage, then draw a path on it.",
  );
  const names = h("datalist", { id: "camera-names" });
  const cameraName = h("input", {
    list: "camera-names",
    maxlength: 200,
    placeholder: "Automatic",
    oninput: ({ target }) =>
      (choice.value = { ...choice.value, camera: target.value.trim() || undefined }),
  });
  const sources = h("div.sources");
  const running = h("div.stack");

  reporting(async () => {
    const { folders, most_upload_bytes: mostBytes } = await get("/sources");
    fill(sources, folderPanel(folders), uploadPanel(mostBytes, choice));
  })();
  watch([status], ({ cameras }) => {
    welcome.hidden = cameras.length > 0;
    fill(
      names,
      cameras.map(({ name }) => h("option", { value: name })),
    );
  });
  watch([jobs, sending], (all, file) => {
    const shown = all.filter(({ state }, n) => state === "running" || n >= all.length - SHOWN_JOBS);
    refill(
      running,
      file && progressRow(file.name, "Uploading…", file),
      shown.reverse().map(jobRow),
    );
  });
  const forCamera = h("label.row.push", {}, h("span.quiet", {}, "For camera"), cameraName, names);
  return h(
    "section",
    {},
    h("div.row", {}, h("h2", {}, "Add footage"), forCamera),
    welcome,
    methodFields(choice),
    sources,
    running,
  );
}

function folderPanel(folders) {
  const list = select(folders, folders[0], { "aria-label": "Folder" });
  const index = async () => {
    await post("/jobs", { path: list.value, ...choice.value });
    await followJobs();
  };
  const content = folders.length
    ? h("div.row", {}, list, button("folder", "Index folder", index, { class: "primary" }))
    : h(
        "p.quiet",
        {},
        "To allow one, start the server as ",
        h("code", {}, "trackgrep serve FOLDER"),
        ".",
      );
  return h("div.panel", {}, h("h3", {}, "A folder on the server"), content);
}
