// Sums over a selection's items, by function, library, package, caller or line.

import {add, heaviest, numberOf} from '../../lists.js';

/** @import {Profile} from './profile.js' */
/** @import {Selection} from './selection.js' */

/** @typedef {{title: string, names: string[], keyOf: Int32Array}} Grouping The rows of a list, and each frame's row or -1. */

/** @param {Profile} profile @param {string} kind functions, libraries or packages @returns {Grouping} */
export function groupingOf(profile, kind) {
  const {data, frames} = profile;
  if (kind === 'functions') return {title: 'Function', names: data.names, keyOf: frames.name};
  if (kind === 'libraries') {
    return {title: 'Library', names: data.libraries, keyOf: frames.library.map(id => data.libraries[id] ? id : -1)};
  }
  /** @type {Map<string, number>} */
  const ids = new Map();
  const keyOf = frames.name.map((name, frame) => profile.libraryOf(frame).startsWith('Java: ')
    ? numberOf(ids, data.names[name].slice(0, frames.packageLength[frame]) || '(no package)') : -1);
  return {title: 'Package', names: [...ids.keys()], keyOf};
}

/**
 * Self and total weight by row. A frame that has none counts for its caller, and a row that recurs
 * in a stack counts once.
 * @param {Selection} selection @param {Grouping} grouping @param {Float64Array} weights
 */
export function sumBy(selection, {keyOf, names}, weights = selection.weight) {
  const [self, total] = [new Float64Array(names.length), new Float64Array(names.length)];
  const countedFor = new Int32Array(names.length).fill(-1);
  const spelled = selection.profile.stacks.frames;
  for (const item of selection.items) {
    const weight = weights[item];
    let nearest = true;
    for (let at = selection.end[item] - 1, first = selection.first[item]; at >= first; at--) {
      const key = keyOf[spelled[at]];
      if (key >= 0 && countedFor[key] !== item) {
        countedFor[key] = item;
        total[key] += weight;
        if (nearest) self[key] += weight;
        nearest = false;
      }
    }
  }
  return {self, total};
}

/** By function, the weight that it is to blame for. @param {Selection} selection @param {Float64Array} weights */
export function sumOwn(selection, weights = selection.weight) {
  const {data, blamedFunction} = selection.profile;
  const own = new Float64Array(data.names.length);
  for (const item of selection.items) own[blamedFunction[selection.stack[item]]] += weights[item];
  return own;
}

/**
 * By function, how much more it has in the range than its rate in the rest of the capture gives.
 * @param {Selection} selection @param {Float64Array} own
 */
export function excessOf({profile, range, ofAllTime, total}, own) {
  const length = range.to - range.from;
  const always = new Float64Array(own.length);
  ofAllTime.forEach((weight, stack) => always[profile.blamedFunction[stack]] += weight);
  return own.map((weight, name) => {
    const usual = (always[name] - weight) * length / (profile.duration - length);
    return weight > 2 * usual && weight - usual > total / 20 ? weight - usual : 0;
  });
}

/**
 * For some functions, the commonest value of a property among the items that belong to them.
 * @param {Selection} selection @param {number[]} wanted
 * @param {(item: number) => number} functionOf @param {(item: number) => number} property
 * @returns {(name: number) => number} -1 for a function that has no item
 */
export function commonest(selection, wanted, functionOf, property) {
  /** @type {(Map<number, number> | null)[]} */
  const tallies = new Array(selection.profile.data.names.length).fill(null);
  wanted.forEach(name => tallies[name] = new Map());
  for (const item of selection.items) {
    const tally = tallies[functionOf(item)];
    if (tally) add(tally, property(item), selection.weight[item]);
  }
  return name => heaviest(tallies[name] ?? [], 1)[0]?.[0] ?? -1;
}

/**
 * For some blamed functions, their commonest line and what they called there.
 * @param {Selection} selection @param {number[]} wanted
 * @returns {(name: number) => {frame: number, callee: number}}
 */
export function commonestCalls(selection, wanted) {
  const {profile, stack} = selection;
  const radix = profile.data.names.length + 1;
  const call = commonest(selection, wanted, item => profile.blamedFunction[stack[item]],
    item => profile.stacks.frames[profile.blamed[stack[item]]] * radix + profile.calleeOf(stack[item]) + 1);
  return name => ({frame: Math.floor(call(name) / radix), callee: call(name) % radix - 1});
}

/**
 * A function's callers, callees and lines. A sample counts once for each, even in a recursion.
 * @param {Selection} selection @param {number} name @param {Float64Array} weights
 */
export function neighbours(selection, name, weights = selection.weight) {
  const {profile} = selection;
  const {frames, stacks} = profile;
  /** @type {{callers: Map<number, number>, callees: Map<number, number>, lines: Map<string, number>, self: number, total: number}} */
  const found = {callers: new Map(), callees: new Map(), lines: new Map(), self: 0, total: 0};
  for (const item of selection.items) {
    const [first, end, weight] = [selection.first[item], selection.end[item], weights[item]];
    let seen = null;
    for (let at = first; at < end; at++) {
      if (profile.functionAt(at) !== name) continue;
      seen ??= {callers: new Set(), callees: new Set(), lines: new Set()};
      if (at > first) seen.callers.add(profile.functionAt(at - 1));
      if (at + 1 < end) seen.callees.add(profile.functionAt(at + 1));
      else found.self += weight;
      if (frames.line[stacks.frames[at]]) seen.lines.add(profile.placeOf(stacks.frames[at]));
    }
    if (!seen) continue;
    found.total += weight;
    seen.callers.forEach(key => add(found.callers, key, weight));
    seen.callees.forEach(key => add(found.callees, key, weight));
    seen.lines.forEach(key => add(found.lines, key, weight));
  }
  return found;
}
