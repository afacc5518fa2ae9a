// Modal forms. One stays open, with the reason, for as long as the server refuses it.

import { h } from "./dom.js";
import { sentence } from "./format.js";
import { button, field } from "./widgets.js";

/**
 * Resolves when the dialog has closed. `submit` is given the form's values by name; without it,
 * the dialog only informs.
 */
export function openDialog({ title, content, action, submit, wide = false }) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = submit && h("button.primary", {}, action);
  const cancel = button(null, submit ? "Cancel" : "Close", () => dialog.close());
  const form = h(
    "form",
    {},
    h("h2", {}, title),
    content,
    problem,
    h("div.actions", {}, cancel, confirm),
  );
  const dialog = h("dialog", { "aria-label": title, class: wide && "wide" }, form);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = true;
    try {
      await submit(Object.fromEntries(new FormData(form)), form);
      dialog.close();
    } catch (error) {
      problem.textContent = sentence(error.message);
    } finally {
      confirm.ariaBusy = null;
    }
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.remove())));
}

export function askForName(title, current, submit, hint) {
  const input = h("input", { name: "name", value: current, required: true, maxlength: 200 });
  const content = field("Name", input, hint);
  const closed = openDialog({
    title,
    content,
    action: "Save",
    submit: ({ name }) => submit(name.trim()),
  });
  input.select();
  return closed;
}
