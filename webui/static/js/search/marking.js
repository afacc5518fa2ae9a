// Right and wrong, which teach a search by sketch. Pressing one again takes it back.

import { edit, query, view } from "../core/state.js";
import { iconButton } from "../core/widgets.js";
import { hasSketch } from "./tools.js";

export function markButtons({ track }) {
  const others = (field) => (query.value[field] ?? []).filter((id) => id !== track);
  const mark = (field, iconName, label) => {
    const isSet = query.value[field]?.includes(track) ?? false;
    const marked = (name) => (name === field && !isSet ? [...others(name), track] : others(name));
    const toggle = () => edit({ right: marked("right"), wrong: marked("wrong") });
    return iconButton(iconName, label, toggle, {
      class: field,
      "aria-pressed": isSet,
      "data-key": `${field} ${track}`,
    });
  };
  if (view.value !== "search" || !hasSketch(query.value)) return [];
  return [mark("right", "thumbUp", "Mark as right"), mark("wrong", "thumbDown", "Mark as wrong")];
}
