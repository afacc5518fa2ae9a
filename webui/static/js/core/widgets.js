// The small controls that every view is made of.

import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";

const TOAST_MILLISECONDS = 7000;

/** `action`, with a failure shown to the user and the control marked busy meanwhile. */
export function reporting(action) {
  return async (event) => {
    const control = event?.currentTarget;
    if (control?.ariaBusy) return;
    try {
      const pending = action(event);
      if (pending instanceof Promise) control?.setAttribute("aria-busy", true);
      await pending;
    } catch (error) {
      if (error.name !== "AbortError") toast(sentence(error.message), "error");
    } finally {
      control?.removeAttribute("aria-busy");
    }
  };
}

export function button(iconName, label, action, attributes = {}) {
  const content = [iconName && icon(iconName), h("span", {}, label)];
  return h("button", { type: "button", onclick: reporting(action), ...attributes }, content);
}

export function iconButton(iconName, label, action, attributes = {}) {
  const named = { type: "button", "aria-label": label, title: label, onclick: reporting(action) };
  return h("button.icon-only", { ...named, ...attributes }, icon(iconName));
}

export function field(label, control, hint) {
  return h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));
}

/** A drop-down list of `[value, label]` pairs, or of names that are both. */
export function select(choices, chosen, attributes = {}) {
  const pairs = choices.map((each) => (Array.isArray(each) ? each : [each, each]));
  const options = pairs.map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", attributes, options);
}

/** A row of `[value, label]` buttons, of which one is pressed. */
export function segmented(label, choices, chosen, onChoose) {
  const choice = ([value, text]) =>
    button(null, text, () => onChoose(value), {
      "aria-pressed": value === chosen,
      "data-key": `${label} ${text}`,
    });
  return h("div.segmented", { role: "group", "aria-label": label }, choices.map(choice));
}

/** A button that opens a panel, which `content` fills each time. Pressing elsewhere shuts it. */
export function menu(iconName, label, content, attributes = {}) {
  const panel = h("div.menu-panel");
  const summary = h(
    "summary",
    { title: label },
    icon(iconName),
    h("span", {}, label),
    icon("down"),
  );
  const details = h("details.menu", attributes, summary, panel);
  const refresh = async () => fill(panel, await content({ close, refresh }));
  const close = () => (details.open = false);
  details.addEventListener("toggle", () => (details.open ? reporting(refresh)() : fill(panel)));
  details.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !details.open) return;
    event.stopPropagation();
    close();
    summary.focus();
  });
  return details;
}

/** One of the things to choose in a menu. */
export function menuItem(label, action, attributes = {}) {
  return button(null, label, action, { class: "plain", ...attributes });
}

document.addEventListener("pointerdown", ({ target }) => {
  for (const open of document.querySelectorAll("details.menu[open]")) {
    open.open = open.contains(target) || target.closest("dialog") !== null;
  }
});

export function table(label, headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  const attributes = { tabindex: 0, role: "region", "aria-label": label };
  return h("div.table", attributes, h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
}

/** What stands in a place that is empty or has failed: what is the case, and what to do. */
export function notice(iconName, title, advice, ...actions) {
  return h("div.notice", {}, icon(iconName), h("strong", {}, title), h("p", {}, advice), actions);
}

/** A notice of what the server would not do, with its reason. */
export function refusal(title, message, ...actions) {
  return notice("alert", title, sentence(message), actions);
}

export function toast(message, tone = "plain") {
  const element = h(`div.toast.${tone}`, {}, message);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}
