// Finds threads by what people type or paste.

import {present} from '../lists.js';
import {isPattern, matcher} from '../matcher.js';
import {stacksWith} from './model.js';

/** @import {Dump, Frame, Thread} from './model.js' */
/** @typedef {{has: (part: Frame | string) => boolean}} Found Tells the frames and the variables that match. */

/** Ids may be typed as any tool prints them: 4711, tid=4711, nid=0x1267, or #13 for Java's. @param {Thread} thread @param {string} query */
function hasId(thread, query) {
  const id = query.trim().toLowerCase().replace(/^[tn]id[ =]*/, '');
  return id === `#${thread.javaId}` || (thread.tid > 0 && /^(0x[\da-f]+|\d+)$/.test(id) && Number(id) === thread.tid);
}

/**
 * A line of a stack trace or a thread dump, in the words of this page. A frame loses its module,
 * its loader and what a logger adds; a lock becomes its id.
 * @param {string} query
 */
export function plainQuery(query) {
  const text = query.trim();
  if (isPattern(text)) return text;
  const [, lock] = /<0x0*([\da-f]+)>/i.exec(text) ?? [];
  if (lock) return `/(@|0x)${lock}\\b/`;
  const [, method, place] = /^(?:at\s+|native\s+|stub\s+|kernel\s+)?(.+?) ?\(([^()]*)\)(?:\s*~?\[.*\])?$/.exec(text) ?? /^at\s+(\S+)$/.exec(text) ?? [];
  if (!method) return text;
  const name = method.replace(/(\$\$Lambda)(\$\d+)?[/.]0x[\da-f]+/, '$1').replace(/^[\w.@+-]*\/([\w.@+-]*\/)?(?=[\w$]+\.)/, '');
  const [line] = /[^/, ]+:\d+/.exec(place ?? '') ?? [];
  /** @param {string} part */
  const literal = part => part.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  return `/(^|\\.)${literal(name)} ${line ? `${literal(line)}\\b` : ''}/`;
}

/** What a thread waits for and holds, and its variables. @param {Thread} thread */
const waitsOf = thread => present([thread.awaited, thread.holds, thread.systemCall, thread.awaitedPool,
  ...thread.heldPools ?? [], ...Object.values(thread.values ?? {}).flat()]);

/** The frames that match, and a test for a thread in a stack. Null if the query is malformed. @param {Dump} dump @param {string} query */
function contentFilter({data}, query) {
  const matches = matcher(plainQuery(query));
  if (!matches) return null;
  const frames = new Set(query.trim() ? data.frames.filter(frame => matches(`${frame.name} ${frame.place}`)) : []);
  const stacks = stacksWith(data, frame => frames.has(frame));
  /** @param {Thread} thread @param {number} stack */
  const takes = (thread, stack) => !query.trim() || stacks[stack] || waitsOf(thread).some(matches);
  return {frames, takes, marks: (/** @type {string} */ text) => query.trim() !== '' && matches(text)};
}

/**
 * Gives each group the threads that the two fields let through. What fits no thread's name is
 * taken for a frame, a lock or a port, since it was pasted into the first field that there is.
 * @param {Dump} dump @param {string} name @param {string} content
 * @returns {Found | null} what to mark, or null if a field is malformed
 */
export function applyFilters(dump, name, content) {
  const nameMatches = matcher(name);
  const inStack = contentFilter(dump, content);
  if (!nameMatches || !inStack) {
    dump.groups.forEach(group => group.shown = []);
    return null;
  }
  /** @param {Thread} thread */
  const named = thread => nameMatches(thread.name) || hasId(thread, name);
  const pasted = /[\d.(]/.test(name) && !dump.threads.some(named) ? contentFilter(dump, name) : null;
  for (const group of dump.groups) {
    group.shown = [...group.seen.keys()]
      .filter(thread => (pasted ? pasted.takes(thread, group.stack) : named(thread)) && inStack.takes(thread, group.stack));
  }
  const filters = present([inStack, pasted]);
  return {has: part => filters.some(({frames, marks}) => typeof part === 'string' ? marks(part) : frames.has(part))};
}
