// Shows one clip: its video, or an animation where there is none, with the overlay in step.

import { address, get } from "../core/api.js";
import { h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { Signal } from "../core/signal.js";
import { clamp } from "../stage/geometry.js";
import { Animation } from "./animation.js";
import { lastAtOrBefore } from "./overlay.js";
import { Scene } from "./scene.js";
import { stream } from "./stream.js";

const ANIMATION_STEP_SECONDS = 1 / 25;
const NO_FOOTAGE = "This track was imported without its video";

export class Screen {
  /** The answer of /playback, or null while there is none. */
  playback = new Signal();
  /** The time of the frame on show, on the playback's clock. */
  time = new Signal(0);
  isPaused = new Signal(false);

  #video = h("video", { playsinline: true, disableremoteplayback: true, "aria-label": "Clip" });
  #message = h("p.message", { role: "status" });
  #scene = new Scene(this.#video);
  #media = this.#video;
  #loading = new AbortController();
  #clip = null;
  #rate = 1;
  #shownSeconds = 0;
  /** Where the last seek goes, until playing resumes. Quick steps count from here. */
  #sought = null;

  constructor() {
    this.element = this.#scene.element;
    this.#video.muted = true;
    this.#scene.frame.append(this.#message);
    this.#scene.frame.onclick = () => this.toggle();
    this.time.onChange((time) => this.#scene.drawAt(time));
    this.playback.onChange(() => this.#layOut());
  }

  async open(clip) {
    this.close();
    const { signal } = (this.#loading = new AbortController());
    this.#clip = clip;
    this.#layOut();
    this.element.ariaBusy = true;
    const playback = get(`${clip.path}/playback`, clip.span, signal);
    const seconds = playback.then(
      ({ start, end }) => end - start,
      () => 0,
    );
    const url = address(`${clip.path}/stream.mp4`, clip.span);
    // Asked for side by side, to save a round trip.
    const failure = clip.hasFootage ? this.#playVideo(url, seconds, signal) : NO_FOOTAGE;
    try {
      this.playback.value = await playback;
      this.#follow(signal);
      const problem = this.playback.value.problem ?? (await failure);
      if (!signal.aborted && problem) this.#animate(await seconds, problem);
    } catch (error) {
      if (!signal.aborted) this.#say(error.message);
    }
  }

  close() {
    this.#loading.abort();
    this.#media.pause();
    this.#video.removeAttribute("src");
    this.#video.load();
    this.#video.hidden = true;
    this.#shownSeconds = 0;
    this.playback.value = null;
    this.#say("");
  }

  set showsOverlay(isShown) {
    this.#scene.drawing.style.display = isShown ? "" : "none";
  }

  set rate(rate) {
    this.#media.playbackRate = this.#rate = rate;
  }

  toggle() {
    if (this.#media.paused) this.#play();
    else this.#media.pause();
  }

  seek(time) {
    const { start, end } = this.playback.value;
    // Just inside the frame, so that rounding cannot show the one before.
    this.#media.currentTime = clamp(time, start, end) - start + 0.001;
    this.#sought = this.#media.paused ? clamp(time, start, end) : null;
  }

  step(frames) {
    if (!this.playback.value) return;
    const times = this.playback.value.frame_times;
    const from = this.#sought ?? this.time.value;
    this.#media.pause();
    if (times.length === 0) this.seek(from + frames * ANIMATION_STEP_SECONDS);
    else this.seek(times[clamp(lastAtOrBefore(times, from) + frames, 0, times.length - 1)]);
  }

  /** Resolves to why the video cannot be played, or to null once it is all there. */
  #playVideo(url, seconds, signal) {
    const onFrame = (_, { mediaTime }) => {
      if (signal.aborted) return;
      this.#shownSeconds = mediaTime;
      this.element.ariaBusy = null;
      this.#video.requestVideoFrameCallback(onFrame);
    };
    const streaming = stream(this.#video, url, seconds, signal);
    this.#video.hidden = false;
    this.#video.requestVideoFrameCallback(onFrame);
    this.#media = this.#video;
    this.#play();
    return streaming.then(
      () => null,
      (error) => error.message,
    );
  }

  #animate(seconds, problem) {
    this.#video.hidden = true;
    this.#say(problem);
    this.#media = new Animation(seconds);
    this.#layOut();
    this.#play();
  }

  #play() {
    this.#sought = null;
    this.#media.playbackRate = this.#rate;
    // A refusal only means that the clip was closed or paused first; `stream` reports real faults.
    this.#media.play().catch(() => {});
  }

  #follow(signal) {
    if (signal.aborted) return;
    const seconds = this.#media === this.#video ? this.#shownSeconds : this.#media.currentTime;
    this.time.value = this.playback.value.start + seconds;
    this.isPaused.value = this.#media.paused;
    requestAnimationFrame(() => this.#follow(signal));
  }

  #layOut() {
    if (!this.#clip) return;
    this.#scene.layOut(this.#clip, this.playback.value, !this.#video.hidden);
    this.#scene.drawAt(this.time.value);
  }

  #say(problem) {
    this.element.ariaBusy = null;
    this.#message.textContent = problem && sentence(problem);
  }
}
