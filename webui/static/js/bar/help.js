// The keyboard's shortcuts, and the way to the API's reference.

import { address } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";

const SHORTCUTS = {
  "On the picture": [
    [["←", "↑", "→", "↓"], "Move the cursor or a point; further with Shift"],
    [["Space"], "Add a point"],
    [["Enter"], "Finish the shape"],
    [["Backspace"], "Remove the point"],
    [["R"], "Reverse the direction"],
    [["Ctrl", "Z"], "Undo"],
  ],
  "With matches": [
    [["N", "P"], "Play the next or the previous"],
    [["Space"], "Play or pause"],
    [["←", "→"], "Step by one frame"],
    [["1", "…", "9"], "Label with that class, and go on to the next"],
    [["Esc"], "Back to the picture"],
  ],
};

export function showHelp() {
  const entry = ([keys, meaning]) => [
    h(
      "dt",
      {},
      keys.map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, meaning),
  ];
  const content = Object.entries(SHORTCUTS).map(([title, entries]) => [
    h("h3.quiet", {}, title),
    h("dl.shortcuts", {}, entries.map(entry)),
  ]);
  const reference = h("a", { href: address("/docs") }, "API reference");
  openDialog({ title: "Keyboard", content: [content, h("p", {}, "For scripts: ", reference)] });
}
