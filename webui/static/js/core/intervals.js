// The intervals of histograms and counts: of the calendar where footage is dated, else of a video.

import { clockTime, day, dayAndTime, timeOfDay } from "./format.js";

const DAY_SECONDS = 86_400;

/** The fields that narrow a query to an interval, but never widen the range that it has. */
export function intervalFilter({ start, end }, isDated, { since, until, seconds }) {
  const own = isDated ? [since, until].map((text) => Date.parse(text) / 1000) : (seconds ?? []);
  const range = [own[0] > start ? own[0] : start, own[1] < end ? own[1] : end];
  const [from, to] = range.map((time) => new Date(time * 1000).toISOString());
  return isDated ? { since: from, until: to } : { seconds: range };
}

export function intervalName({ start, end }, isDated, zone) {
  if (!isDated) return `${clockTime(start)} to ${clockTime(end)}`;
  return `${dayAndTime(start * 1000, zone)} to ${(end - start < DAY_SECONDS ? timeOfDay : dayAndTime)(end * 1000, zone)}`;
}

/** The shortest name that tells a time from the starts of the other intervals. */
export function tickName(seconds, intervals, isDated, zone) {
  if (!isDated) return clockTime(seconds);
  const [first, last] = [intervals[0], intervals.at(-1)];
  const length = first.end - first.start;
  const date = day(seconds * 1000, zone);
  const time = timeOfDay(seconds * 1000, zone).slice(0, length < 60 ? 8 : 5);
  if (length >= DAY_SECONDS) return date;
  return day(first.start * 1000, zone) === day(last.start * 1000, zone)
    ? time
    : `${date.slice(0, -5)} ${time}`;
}
