// What is said of a thread, and a card as plain text.

import {present, split} from '../lists.js';
import {count, digits, time} from '../words.js';
import {headCount, isShared} from './model.js';

/** @import {Frame, Group, Sample, Thread} from './model.js' */

/**
 * @typedef {(string | Thread | Thread[])[]} Remark Each view spells the threads in it in its own way.
 * @typedef {{label: string, threads: Thread[]}} Name A thread, or several that are named together.
 */

/** A pool with more threads than this is named as one. */
const MOST_NAMED = 3;

export const ALARMS = ['deadlocked', 'held up the safepoint', 'crashed: '];

/** @param {Thread} thread */
export const nameOf = thread => thread.name || '(no name)';

/** @param {Thread} thread */
export function identity(thread) {
  return present([
    thread.virtual && 'virtual',
    thread.javaId ? `#${thread.javaId}` : !thread.virtual && 'native thread',
    thread.daemon && 'daemon',
    (thread.tid || !thread.virtual) && `tid ${thread.tid}`,
    thread.cpuNanos !== undefined && `has used ${time(thread.cpuNanos)} of CPU`,
  ]).join(' · ');
}

/** @param {Thread} thread @returns {Remark} */
export function waitOf(thread) {
  const owner = thread.owner ?? thread.ownerName;
  return [`waits for ${thread.awaited}`, ...owner === undefined ? [] : [', held by ', owner]];
}

/** @param {Thread} thread @param {Sample} sample @returns {Remark[]} */
function remarksOf(thread, sample) {
  return present([
    thread.crash && [ALARMS[2], thread.crash],
    ...thread.crashDetails?.split(' · ').map(line => [line]) ?? [],
    thread.deadlocked && [ALARMS[0]],
    thread.heldUpSafepoint && [ALARMS[1]],
    thread.awaited && waitOf(thread),
    thread.awaitedPool && [`waits for a member of ${thread.awaitedPool}`],
    ...thread.heldPools?.map(title => [`has borrowed from ${title}`]) ?? [],
    thread.holds && [`holds ${thread.holds}`],
    thread.waiters.length > 0 && ['holds up ', thread.waiters],
    !thread.awaited && thread.systemCall && [`in ${thread.systemCall}`],
    thread.kernelState && !['sleeping', 'running'].includes(thread.kernelState) && [thread.kernelState],
    thread.carrier && [`runs on ${thread.carrier}`],
    thread.pinnedBy && [`pinned, because ${thread.pinnedBy}`],
    thread.starved && ['waits for a carrier'],
    !thread.virtual && sample.virtualThreadId && [`carries virtual thread #${sample.virtualThreadId}`],
    sample.traceId && [`trace ${sample.traceId}, span ${sample.spanId}`],
    !isShared(thread) && thread.weight > 1 && [`here in ${sample.weight} of ${count(thread.weight, 'sample')}`],
  ]);
}

/** @param {string} name @param {Thread[]} threads @returns {Name} */
const counted = (name, threads) => ({threads, label: name + (headCount(threads) > 1 ? ` ×${digits(headCount(threads))}` : '')});

/** Threads of one name, such as unnamed virtual ones, are named once. @param {Thread[]} list */
export const byName = list => split(list, thread => thread.virtual ? thread.name : thread).map(set => counted(nameOf(set[0]), set));

/** Pools as in `web-* ×200`, the largest first, and then the threads that have too few of their kind. @param {Thread[]} list */
export function byPool(list) {
  const pools = split(list, thread => thread.pool).sort((a, b) => headCount(b) - headCount(a));
  return pools.flatMap(pool => pool.length > MOST_NAMED ? [counted(pool[0].pool || nameOf(pool[0]), pool)] : byName(pool));
}

/** @param {Thread[]} list */
const namesText = list => byName(list).map(({label}) => `"${label}"`).join(', ');

/** @param {Remark} remark */
const remarkText = remark => remark.map(part => typeof part === 'string' ? part : namesText([part].flat())).join('');

/** A group's threads, split by what there is to say of them. Holders come first, then the most. @param {Group} group */
export function linesOf(group) {
  /** @param {Thread} thread */
  const remarks = thread => remarksOf(thread, /** @type {Sample} */ (group.seen.get(thread)));
  return split(group.shown, thread => `${thread.owner?.id} ${thread.waiters[0]?.id} ${remarks(thread).map(remarkText)}`)
    .map(threads => ({remarks: remarks(threads[0]), threads}))
    .sort((a, b) => b.threads[0].heldUp - a.threads[0].heldUp || headCount(b.threads) - headCount(a.threads));
}

/** The application's innermost line, and the call that it made. @param {Frame[]} frames leaf first */
export function ownCall(frames) {
  const at = frames.findIndex(frame => frame.own && frame.place !== 'native method');
  if (at < 0) return '';
  const called = frames.slice(0, at).findLast(({kind, name}) => kind === 'java' && !/\$\$Lambda|^java\.lang\.invoke\./.test(name));
  const {name, place} = frames[at];
  return `${name}${place && ` (${place})`}${called ? ` → ${called.name}` : ''}`;
}

/** @type {Record<string, string>} */
const PREFIXES = {java: 'at ', native: 'native ', stub: 'stub ', kernel: 'kernel ', gap: ''};

/** With every thread and frame, whatever is folded. @param {Group} group @param {Frame[]} frames */
export function cardText(group, frames) {
  const heads = linesOf(group).flatMap(({remarks, threads}) => [
    `${namesText(threads)} ${headCount(threads) === 1 ? `${identity(threads[0])} · ` : ''}${group.state}`,
    ...remarks.map(remark => `\t# ${remarkText(remark)}`),
  ]);
  const lines = frames.map(({kind, name, place}) => `\t${PREFIXES[kind]}${name}${place && `${kind === 'java' ? '' : ' '}(${place})`}`);
  const withValues = lines.flatMap((line, at) => [line, ...group.shown[0].values?.[at]?.map(value => `\t#   ${value}`) ?? []]);
  return `${[...heads, ...withValues].join('\n')}\n`;
}
