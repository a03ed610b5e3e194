// How a profile's weights and times are spelled and read.

import {count, digits, size, threeDigits, time} from '../../words.js';

/** @import {Profile} from './profile.js' */

/** A weight with its unit: 340 ms, 1.2 GB. @param {Profile} profile @param {number} weight */
export function amount({data}, weight) {
  if (data.diff) return `${threeDigits(weight)}${data.diff.unit === '%' ? '' : ' '}${data.diff.unit}`;
  if (data.unit === 'bytes') return size(weight);
  if (data.event === 'thread-live') return count(weight, 'thread');
  if (data.unit === 'events') return count(weight, 'event');
  if (data.unit === 'descriptors') return count(weight, 'descriptor');
  return data.nanosPerWeight ? time(weight * data.nanosPerWeight) : digits(weight);
}

/** @param {Profile} profile */
export const countsSamples = ({data}) => data.unit === 'intervals' && !data.diff;

/** Also tells how many samples that is, where it is known. @param {Profile} profile @param {number} weight */
export function fullAmount(profile, weight) {
  if (!countsSamples(profile)) return amount(profile, weight);
  return count(weight, 'sample') + (profile.data.nanosPerWeight ? `, ${amount(profile, weight)}` : '');
}

/**
 * Whether sampling alone could well have made this change. Comparison.java reckons the same way.
 * @param {Profile} profile @param {number} before @param {number} after
 */
export function isNoise({data: {diff}}, before, after) {
  if (!diff || before === after) return before === after;
  const deviation = Math.sqrt(before * diff.scale[0] * diff.grain[0] + after * diff.scale[1] * diff.grain[1]);
  return Math.abs(after - before) < diff.noiseDeviations * deviation;
}

/** @param {Profile} profile @param {number} ticks */
export const secondsText = (profile, ticks) => `${Math.round(ticks / profile.ticksPerMilli) / 1000}s`;

/** @type {Record<string, number>} */
const MILLIS = {ms: 1, '': 1e3, s: 1e3, m: 6e4, h: 36e5};

/**
 * Reads 5, 5.25s, 500ms or 2m, to the millisecond. NaN if it is none of these.
 * @param {Profile} profile @param {string} text @param {number} ifEmpty
 */
export function ticksIn(profile, text, ifEmpty) {
  if (!text.trim()) return ifEmpty;
  const parts = /^\s*(\d*[.,]?\d+|\d+\.)\s*(ms|s|m|h|)\s*$/i.exec(text);
  if (!parts) return NaN;
  return Math.round(Number(parts[1].replace(',', '.')) * MILLIS[parts[2].toLowerCase()]) * profile.ticksPerMilli;
}
