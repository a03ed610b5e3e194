// What a reader wants first: a crash, deadlocks, the threads that hold up the most others, and what
// keeps virtual threads from running.

import {byId, element} from '../dom.js';
import {pageData} from '../header.js';
import {split} from '../lists.js';
import {count, digits} from '../words.js';
import {dump} from './loaded.js';
import {chain, headCount} from './model.js';
import {link, links, remarkView, some} from './names.js';
import {waitOf} from './text.js';

/** @import {Child} from '../dom.js' */
/** @import {Pool, Thread} from './model.js' */

const MOST_HOLDERS = 3;

/** @param {string} title @param {Child[]} parts */
const alarm = (title, ...parts) => element('li', 'deadlock', element('span', 'alarm', title), ...parts);

/** @param {Thread[]} list */
const singly = list => list.map(thread => ({threads: [thread]}));

/** Each cycle of threads that wait for each other, once. */
function cycles() {
  const told = new Set();
  return dump.threads.filter(thread => thread.group && thread.deadlocked).flatMap(thread => {
    const cycle = told.has(thread) ? [] : chain(thread);
    if (cycle.at(-1)?.owner !== thread) return [];
    cycle.forEach(member => told.add(member));
    return [cycle];
  });
}

/** @param {Thread} holder */
function holderView(holder) {
  const behind = holder.heldUp - headCount(holder.waiters);
  return element('div', '', link(holder), ` holds up ${count(holder.heldUp, 'thread')}: `, links(holder.waiters),
    behind > 0 ? `, with ${digits(behind)} behind` : '');
}

/** @param {number[]} ids */
const threadsOf = ids => ids.map(id => dump.threads[id]);

/** @param {Pool} pool */
function poolView({state, leaks, waiters, holders}) {
  const places = holders.map(({text, threads}) => ({text, threads: threadsOf(threads)}));
  return element('li', 'pool', element('b', '', state), ...waiters.length > 0 ? [': ', links(threadsOf(waiters))] : [],
    some('div', places, MOST_HOLDERS, '', ({text, threads}) => element('div', '', `${text}: `, links(threads))),
    element('div', '', leaks));
}

/** @param {Thread[]} shown */
function virtualFindings(shown) {
  const starved = shown.filter(thread => thread.starved);
  const pinned = shown.filter(thread => thread.pinnedBy);
  /** @param {Thread[]} list @param {string} what */
  const title = (list, what) => element('b', '', `${count(headCount(list), 'virtual thread')} ${what}`);
  const reasons = split(pinned, thread => thread.pinnedBy).map(threads => ({threads}));
  return [
    ...pinned.length === 0 ? [] : [element('li', '', title(pinned, 'pinned to a carrier, which can run no other'),
      some('div', reasons, 3, '', ({threads}) => element('div', '', links(threads), `, because ${threads[0].pinnedBy}`)))],
    ...starved.length === 0 ? [] : [element('li', '', title(starved, 'ready to run, but waiting for a carrier: '), links(starved))],
  ];
}

/** Only the findings that concern a thread which the filters let through. @param {Set<Thread>} shown */
export function showFindings(shown) {
  const late = [...shown].filter(thread => thread.heldUpSafepoint);
  const deadlocks = cycles();
  const deadlocked = new Set(deadlocks.flat());
  const holders = dump.threads
    .filter(thread => thread.heldUp > 0 && !deadlocked.has(thread) && [thread, ...thread.waiters].some(each => shown.has(each)))
    .sort((a, b) => b.heldUp - a.heldUp);
  byId('findings').replaceChildren(
    ...[...shown].filter(thread => thread.crash).map(thread => alarm('Crashed: ', link(thread), `, with ${thread.crash}`)),
    ...late.length > 0 ? [alarm('Held up the safepoint: ', links(late))] : [],
    ...deadlocks.filter(cycle => cycle.some(member => shown.has(member))).map(cycle =>
      alarm(`Deadlock of ${count(cycle.length, 'thread')}`,
        some('div', singly(cycle), 6, '', ({threads: [thread]}) => element('div', '', link(thread), ' ', remarkView(waitOf(thread)))))),
    ...holders.length > 0 ? [element('li', '', some('div', singly(holders), MOST_HOLDERS, '', ({threads}) => holderView(threads[0])))] : [],
    ...dump.data.pools
      .filter(pool => threadsOf([...pool.waiters, ...pool.holders.flatMap(place => place.threads)]).some(thread => shown.has(thread)))
      .map(poolView),
    ...pageData.queues.map((/** @type {string} */ queue) => element('li', '', queue)),
    ...virtualFindings([...shown]));
}
