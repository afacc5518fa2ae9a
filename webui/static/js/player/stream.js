// Feeds a video element with a clip that the server is still encoding.

import { request } from "../core/api.js";

const TYPE = 'video/mp4; codecs="avc1.64001f"';

/** Resolves when the whole clip is buffered. Aborting `signal` also stops the server's encoder. */
export async function stream(video, url, seconds, signal) {
  const Source = globalThis.MediaSource ?? globalThis.ManagedMediaSource;
  if (!Source?.isTypeSupported(TYPE)) throw new Error("this browser cannot play H.264 video");
  const source = new Source();
  video.src = URL.createObjectURL(source);
  const [response] = await Promise.all([request(url, { signal }), next(source, "sourceopen")]);
  URL.revokeObjectURL(video.src);
  const buffer = source.addSourceBuffer(TYPE);
  const reader = response.body.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    buffer.appendBuffer(chunk.value);
    await next(buffer, "updateend");
    // A known length lets the user seek ahead of what has arrived.
    if (source.duration === Infinity) source.duration = (await seconds) + 1;
  }
  source.endOfStream();
}

function next(target, type) {
  return new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
}
