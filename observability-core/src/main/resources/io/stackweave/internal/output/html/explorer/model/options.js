// The format options that give a selection's samples, from the capture that the page was made of.

import {present} from '../../lists.js';
import {chosenBy} from './choice.js';

/** @import {Thread} from './profile.js' */
/** @import {Selection} from './selection.js' */

/**
 * Terms may take more threads in the capture than in a slice of it, so there they are spelled out.
 * @param {string} name @param {Thread[]} threads @param {string[]} chosen @param {string[]} ofSlice
 */
function listOption(name, threads, chosen, ofSlice) {
  let terms = chosen.length > 0 ? chosen : ofSlice;
  if (chosen.length > 0 && ofSlice.length > 0) {
    const taken = chosenBy(threads, chosen);
    terms = threads.filter((_, id) => taken[id]).map(({tid, byName}) => tid ? `tid:${tid}` : byName);
  }
  const list = [...new Set(terms)].join(',').replaceAll('"', '?');
  return list && `${name}=${/[\s'=]/.test(list) ? `"${list}"` : list}`;
}

/** @param {Selection} selection */
export function sliceOptions({profile, range, threads, waiters, holders, idle, showIdle, rootSpan}) {
  const {slice, clockNanos} = profile.data;
  if (!slice) return '';
  /** @param {number} ticks */
  const seconds = ticks => `${Math.round((slice.fromNanos + ticks * clockNanos) / 1e3) / 1e6}s`;
  return present([
    (range.from > 0 || slice.fromNanos > 0) && `from=${seconds(range.from)}`,
    (range.to < profile.duration || slice.ends) && `to=${seconds(range.to)}`,
    listOption('thread', profile.data.threads, threads, slice.threads),
    listOption('waiters', profile.data.threads, waiters, slice.waiters),
    rootSpan > 0 && !slice.carried.includes('root-span=') && `root-span="${profile.data.rootSpans?.[rootSpan].replaceAll('"', '?')}"`,
    slice.carried,
    slice.noIdle ? 'no-idle' : idle > 0 && (showIdle ? 'idle' : 'no-idle'),
    holders && 'holders',
  ]).join(' ');
}
