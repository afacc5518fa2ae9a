// The forms in which a clip can be saved.

import { address, download } from "../core/api.js";
import { menuItem } from "../core/widgets.js";

export function downloads({ match, extent, path, span }, playback) {
  const choice = (label, url) => menuItem(label, () => download(url));
  const clip = (overlay) =>
    address(`${path}/clip.mp4`, { ...span, ...extent, overlay, encode: true });
  const parts = playback?.parts ?? [];
  const original = ({ video_id: id, video, start, end }) =>
    choice(
      `Cut from ${parts.length > 1 ? video : "the original"}, not re-encoded`,
      address(`/videos/${id}/original`, { start, end }),
    );
  return [
    match && [choice("With the box and trail", clip(true)), choice("Without them", clip(false))],
    parts.map(original),
  ];
}
