// Adding footage: a folder on the server, or files from this computer.

import { address, get, post, upload } from "../core/api.js";
import { fill, h, refill } from "../core/dom.js";
import { Signal, watch } from "../core/signal.js";
import { status } from "../core/state.js";
import { button, reporting, select } from "../core/widgets.js";
import { followJobs, jobs } from "../jobs/following.js";
import { jobRow, progressRow } from "../jobs/rows.js";
import { methodFields } from "./methods.js";

const SHOWN_JOBS = 5;

/** { name, share, cancel } of the file on its way, or null. */
const sending = new Signal();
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
    fill(sources, folderPanel(folders), uploadPanel(mostBytes));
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
  const list = select(
    folders.map((path) => [path, path]),
    folders[0],
    { "aria-label": "Folder" },
  );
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

function uploadPanel(mostBytes) {
  const sendAll = async (files) => {
    if (sending.value) throw new Error("wait until the current upload has finished");
    const chosen = choice.value;
    for (const file of [...files]) await sendFile(file, mostBytes, chosen);
  };
  const onchange = reporting(() => sendAll(picker.files).finally(() => (picker.value = "")));
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange });
  const hover = (isOver) => (event) => {
    event.preventDefault();
    panel.classList.toggle("over", isOver);
  };
  const panel = h(
    "div.panel.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    h("h3", {}, "Videos on this computer"),
    h(
      "div.row",
      {},
      button("upload", "Choose files", () => picker.click()),
      h("span.quiet", {}, "or drop them here"),
    ),
    picker,
  );
  panel.addEventListener(
    "drop",
    reporting((event) => sendAll(event.dataTransfer.files)),
  );
  return panel;
}

async function sendFile(file, mostBytes, chosen) {
  if (file.size > mostBytes) {
    throw new Error(
      `${file.name} is over ${mostBytes / 2 ** 30} GiB; index it from a folder instead`,
    );
  }
  const stop = new AbortController();
  const onProgress = (share) =>
    (sending.value = { name: file.name, share, cancel: () => stop.abort() });
  try {
    onProgress(0);
    await upload("POST", address("/uploads", { name: file.name, ...chosen }), file, {
      onProgress,
      signal: stop.signal,
    });
  } finally {
    sending.value = null;
  }
  await followJobs();
}
