// Picks threads by globs, ids and exact terms. ThreadChoice.java picks in the same way.

/** @import {Thread} from './profile.js' */

/** @param {string} glob */
const patternOf = glob =>
  new RegExp(`^${glob.replace(/[\\^$.+()[\]{}|/]/g, '\\$&').replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'isu');

/** By thread, 1 if a term takes it. No terms take all. @param {Thread[]} threads @param {string[]} terms */
export function chosenBy(threads, terms) {
  const exact = new Set(terms);
  const patterns = terms.map(patternOf);
  return Uint8Array.from(threads, ({name, tid, byName, byPool}) => Number(terms.length === 0
    || [`${tid}`, `tid:${tid}`, byName, byPool].some(term => exact.has(term))
    || patterns.some(pattern => pattern.test(name.trim()))));
}

/** The term for one thread: its name, unless another has that too. @param {Thread[]} threads @param {number} id */
export function termOf(threads, id) {
  const {byName, tid} = threads[id];
  return tid && threads.some((other, n) => n !== id && other.byName === byName) ? `tid:${tid}` : byName;
}

/** Whether a term names threads by hand, and was not written by a click. @param {string} term */
export const isTyped = term => !/^(name|pool|tid):/.test(term);
