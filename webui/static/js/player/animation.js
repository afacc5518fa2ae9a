// Stands in for a video element where there is no footage: the same controls over a bare clock.

export class Animation {
  playbackRate = 1;
  paused = true;
  currentTime = 0;
  #lastTick = 0;
  #request = 0;

  constructor(duration) {
    this.duration = duration;
  }

  async play() {
    if (!this.paused) return;
    if (this.currentTime >= this.duration) this.currentTime = 0;
    this.paused = false;
    this.#lastTick = performance.now();
    this.#tick();
  }

  pause() {
    this.paused = true;
    cancelAnimationFrame(this.#request);
  }

  #tick() {
    const now = performance.now();
    const elapsed = ((now - this.#lastTick) / 1000) * this.playbackRate;
    this.#lastTick = now;
    this.currentTime = Math.min(this.currentTime + elapsed, this.duration);
    this.paused = this.currentTime >= this.duration;
    if (!this.paused) this.#request = requestAnimationFrame(() => this.#tick());
  }
}
