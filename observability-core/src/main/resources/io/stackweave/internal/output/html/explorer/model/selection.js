// The samples that the view selects, summed into items: one for each stack, or each thread's stack.
// Every graph and table is made from the items.

import {listIn, numberOf} from '../../lists.js';
import {matcher} from '../../matcher.js';
import {chosenBy, isTyped} from './choice.js';
import {IDLE, STATE} from './profile.js';
import {secondsText, ticksIn} from './units.js';

/** @import {View} from '../../address.js' */
/** @import {Profile} from './profile.js' */

/**
 * @typedef {{from: number, to: number, partial: boolean, fault?: string}} Range
 *
 * @typedef {object} Sums
 * @property {Int32Array} stack by item
 * @property {Float64Array} weight by item
 * @property {Int32Array} [thread] by item, if threads are kept apart
 * @property {Float64Array} [before] by item, in a comparison
 * @property {Float64Array} [after]
 * @property {Float64Array} ofAllTime by stack, whatever the range
 * @property {Float64Array} ofThreads by thread, whichever are chosen
 * @property {number} idle the weight of the chosen threads' idle samples, shown or not
 *
 * @typedef {ReturnType<typeof filterOf>} Filter
 * @typedef {ReturnType<typeof select>} Selection
 * @typedef {NonNullable<ReturnType<typeof search>>} Found
 */

/** The names in the view that a selection is made from. */
export const SELECTING = ['from', 'to', 'thread', 'waiters', 'idle', 'holders', 'threads', 'plumbing', 'width', 'root'];

/** @param {string} text @param {unknown} byDefault */
export const isOn = (text, byDefault) => text ? text === '1' : Boolean(byDefault);

/** The view's range, or the whole capture and what is wrong with it. @param {Profile} profile @param {View} view @returns {Range} */
function rangeOf(profile, view) {
  const {duration} = profile;
  const whole = {from: 0, to: duration, partial: false};
  if (!profile.data.timed) return whole;
  const [from, to] = [ticksIn(profile, view.from, 0), ticksIn(profile, view.to, Infinity)];
  if (Number.isNaN(from + to)) return {...whole, fault: 'Give the range in seconds, such as 5.2'};
  if (from >= duration) return {...whole, fault: `The capture is only ${secondsText(profile, duration)} long`};
  if (from >= to) return {...whole, fault: 'The range must end after it begins'};
  return {from, to: Math.min(to, duration), partial: from > 0 || to < duration};
}

/** @param {Profile} profile @param {string[]} terms */
function anyHeld({data, samples, holding}, terms) {
  const chosen = chosenBy(data.threads, terms);
  return samples.flags.some((flags, i) => (flags & STATE) === holding && chosen[samples.thread[i]]);
}

/** @param {Profile} profile @param {View} view */
function filterOf(profile, view) {
  const {data} = profile;
  const holders = isOn(view.holders, data.holders);
  let [threads, waiters] = [listIn(view.thread), holders ? listIn(view.waiters) : []];
  // Threads that only waited stand for the holders of their locks.
  if (holders && waiters.length === 0 && !anyHeld(profile, threads)) [threads, waiters] = [[], threads];
  return {
    range: rangeOf(profile, view),
    threads,
    waiters,
    holders,
    rootSpan: Math.max(0, data.rootSpans?.indexOf(view.root) ?? 0),
    chosen: chosenBy(data.threads, threads),
    showIdle: isOn(view.idle, data.idle || threads.some(isTyped)),
    byThread: !data.diff && isOn(view.threads, data.byThread),
  };
}

/** By stack, 1 if it ends in a lock that the waiters waited for in the range. @param {Profile} profile @param {Filter} filter */
function stacksOfLocks(profile, {waiters, range}) {
  const {samples, stacks, holding} = profile;
  const chosen = chosenBy(profile.data.threads, waiters);
  const locks = new Set();
  for (let i = 0; i < samples.size; i++) {
    const waited = (samples.flags[i] & STATE) !== holding && chosen[samples.thread[i]];
    if (waited && (!range.partial || profile.weightBefore(i, range.to) > profile.weightBefore(i, range.from))) {
      locks.add(stacks.frames[stacks.end[samples.stack[i]] - 1]);
    }
  }
  return Uint8Array.from(stacks.end, end => Number(locks.has(stacks.frames[end - 1])));
}

/** One pass over the samples. With threads apart, items are numbered as they are met. @param {Profile} profile @param {Filter} filter @returns {Sums} */
function sumSamples(profile, filter) {
  const {range: {from, to, partial}, chosen, byThread, holders, showIdle} = filter;
  const {stacks, holding} = profile;
  const {size, flags, thread: threadOf, stack: stackOf, weight: weightOf, time: timeOf} = profile.samples;
  const ofLocks = filter.waiters.length > 0 ? stacksOfLocks(profile, filter) : null;
  const weights = new Float64Array(byThread ? size : stacks.size);
  const ofAllTime = new Float64Array(stacks.size);
  const ofThreads = new Float64Array(chosen.length);
  /** @type {Map<number, number>} */
  const pairs = new Map();
  let idle = 0;
  for (let i = 0; i < size; i++) {
    const thread = threadOf[i];
    const stack = stackOf[i];
    if (((flags[i] & STATE) === holding) !== holders || (ofLocks && !ofLocks[stack])) continue;
    if (filter.rootSpan && profile.data.rootSpanOf?.[i] !== filter.rootSpan) continue;
    let weight = weightOf[i];
    if (partial && weight > 1) weight = profile.weightBefore(i, to) - profile.weightBefore(i, from);
    else if (partial && (timeOf[i] < from || timeOf[i] >= to)) weight = 0;
    if (flags[i] & IDLE) {
      idle += chosen[thread] * weight;
      if (!showIdle) continue;
    }
    ofThreads[thread] += weight;
    if (!chosen[thread]) continue;
    ofAllTime[stack] += weightOf[i];
    if (!byThread) weights[stack] += weight;
    else if (weight > 0) weights[numberOf(pairs, thread * stacks.size + stack)] += weight;
  }
  const items = byThread ? {
    stack: Int32Array.from(pairs.keys(), pair => pair % stacks.size),
    thread: Int32Array.from(pairs.keys(), pair => Math.floor(pair / stacks.size)),
    weight: weights.slice(0, pairs.size),
  } : {stack: stacks.every, weight: weights};
  return {...items, ofAllTime, ofThreads, idle};
}

/** In a comparison, thread 0 is before and thread 1 is after. @param {Profile} profile @param {number[]} scales @param {string} width @returns {Sums} */
function sumSides({samples, stacks}, scales, width) {
  const [before, after] = scales.map((scale, side) => {
    const weights = new Float64Array(stacks.size);
    for (let i = 0; i < samples.size; i++) {
      if (samples.thread[i] === side) weights[samples.stack[i]] += samples.weight[i] * scale;
    }
    return weights;
  });
  const weight = width === 'before' ? before : width === 'after' ? after : before.map((value, n) => (value + after[n]) / 2);
  return {stack: stacks.every, weight, before, after, ofAllTime: weight, ofThreads: new Float64Array(2), idle: 0};
}

/** An item's frames are stacks.frames[first[item]] up to stacks.frames[end[item]]. @param {Profile} profile @param {View} view */
export function select(profile, view) {
  const {data: {diff}, stacks} = profile;
  const filter = filterOf(profile, view);
  const sums = diff ? sumSides(profile, diff.scale, view.width) : sumSamples(profile, filter);
  const [first, end] = [isOn(view.plumbing, false) ? stacks.start : stacks.folded, stacks.end]
    .map(ofStack => filter.byThread ? sums.stack.map(stack => ofStack[stack]) : ofStack);
  const items = [];
  let total = 0;
  for (let item = 0; item < sums.weight.length; item++) {
    if (diff || sums.weight[item] > 0) items.push(item);
    total += sums.weight[item];
  }
  return {...filter, ...sums, profile, items, first, end, total};
}

/** The frames whose function, file, library or jar matches, and the items that have one. @param {Selection} selection @param {string} query */
export function search(selection, query) {
  const {data, frames, stacks} = selection.profile;
  const matches = matcher(query);
  if (!query.trim() || !matches) return null;
  const [names, files, libraries, sources] =
    [data.names, data.files, data.libraries, data.sources].map(texts => texts.map(text => text !== '' && matches(text)));
  const frameHit = Uint8Array.from(frames.name, (name, frame) =>
    Number(names[name] || files[frames.file[frame]] || libraries[frames.library[frame]] || sources[frames.source[frame]]));
  const found = {frameHit, itemHit: new Uint8Array(selection.weight.length), weight: 0, before: 0, after: 0};
  for (const item of selection.items) {
    let hit = selection.thread ? frameHit[frames.firstThread + selection.thread[item]] : 0;
    for (let at = selection.first[item]; !hit && at < selection.end[item]; at++) hit = frameHit[stacks.frames[at]];
    found.itemHit[item] = hit;
    found.weight += hit * selection.weight[item];
    found.before += hit * (selection.before?.[item] ?? 0);
    found.after += hit * (selection.after?.[item] ?? 0);
  }
  return found;
}
