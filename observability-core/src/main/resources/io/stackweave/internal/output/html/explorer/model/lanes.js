// The timeline's lanes: one for all threads, one for each pool, and one for each thread of an open pool.

import {split} from '../../lists.js';
import {termOf} from './choice.js';
import {IDLE, LASTS, STATE} from './profile.js';

/** @import {Profile} from './profile.js' */

/**
 * @typedef {{holders: boolean, showIdle: boolean}} Side Which samples the lanes show.
 * @typedef {{from: number, to: number}} Span
 * @typedef {{name: string, term: string, threads: number[], pool?: string, member?: boolean}} Lane
 * @typedef {{rest: number, key: string}} More It ends a long list, and offers the rest.
 */

const LANES_AT_FIRST = 30;

/** @param {Profile} profile @param {Side} side @param {number} flags */
const isShown = ({holding}, {holders, showIdle}, flags) => ((flags & STATE) === holding) === holders && (showIdle || !(flags & IDLE));

/** The threads that have anything to show, by pool. Both are heaviest first. @param {Profile} profile @param {Side} side */
export function poolsOf(profile, side) {
  const {samples, data: {threads}} = profile;
  const weights = new Float64Array(threads.length);
  for (let i = 0; i < samples.size; i++) {
    if (isShown(profile, side, samples.flags[i])) weights[samples.thread[i]] += samples.weight[i];
  }
  return split([...threads.keys()].filter(id => weights[id]), id => threads[id].byPool)
    .map(members => ({key: `${members[0]}`, members, weight: members.reduce((sum, id) => sum + weights[id], 0)}))
    .map(pool => ({...pool, members: pool.members.sort((a, b) => weights[b] - weights[a])}))
    .sort((a, b) => b.weight - a.weight);
}

/** @param {Profile} profile @param {ReturnType<typeof poolsOf>} pools @param {string[]} open the keys of pools and of their rest */
export function lanesOf({data: {threads}}, pools, open) {
  /** @template T @param {T[]} list @param {string} key @param {(item: T) => (Lane | More)[]} toLanes */
  const some = (list, key, toLanes) => {
    const limit = LANES_AT_FIRST * 4 ** open.filter(item => item === key).length;
    return [...list.slice(0, limit).flatMap(toLanes), ...list.length > limit ? [{rest: list.length - limit, key}] : []];
  };
  /** @param {number} id @param {boolean} member */
  const ofThread = (id, member) => [{name: threads[id].name || `tid ${threads[id].tid}`, term: termOf(threads, id), threads: [id], member}];
  const all = {name: 'All threads', term: '', threads: pools.flatMap(pool => pool.members)};
  return /** @type {(Lane | More)[]} */ ([all, ...some(pools, 'more', ({key, members}) => members.length === 1 ? ofThread(members[0], false) : [
    {name: threads[members[0]].pool, term: threads[members[0]].byPool, threads: members, pool: key},
    ...open.includes(key) ? some(members, `more${key}`, id => ofThread(id, true)) : [],
  ])]);
}

/**
 * Each lane's weight by bin and state. A bin holds whole intervals, or it would flicker.
 * @param {Profile} profile @param {Side} side @param {Lane[]} lanes @param {Span} span @param {number} width in pixels
 */
export function binsOf(profile, side, lanes, span, width) {
  const {samples, interval} = profile;
  const grain = interval || profile.ticksPerMilli;
  const step = Math.ceil((span.to - span.from) / (width / 3) / grain) * grain;
  const binCount = Math.ceil((span.to - span.from) / step);
  const ofLanes = lanes.map(() => new Float64Array(binCount * (STATE + 1)));
  /** @type {Float64Array[][]} */
  const ofThreads = profile.data.threads.map(() => []);
  lanes.forEach((lane, n) => lane.threads.forEach(id => ofThreads[id].push(ofLanes[n])));
  for (let i = 0; i < samples.size; i++) {
    const flags = samples.flags[i];
    if (!isShown(profile, side, flags)) continue;
    const bins = ofThreads[samples.thread[i]];
    const last = samples.time[i] + (flags & LASTS ? (samples.weight[i] - 1) * interval : 0);
    const end = Math.min(binCount - 1, Math.floor((last - span.from) / step));
    for (let bin = Math.max(0, Math.floor((samples.time[i] - span.from) / step)); bin <= end; bin++) {
      const from = span.from + bin * step;
      const weight = last === samples.time[i] ? samples.weight[i] : profile.weightBefore(i, from + step) - profile.weightBefore(i, from);
      for (let lane = 0; lane < bins.length; lane++) bins[lane][bin * (STATE + 1) + (flags & STATE)] += weight;
    }
  }
  return {ofLanes, binWidth: width * step / (span.to - span.from)};
}
