// The marks and counters of a capture, as the timeline shows them. Times are milliseconds from its start.

import {count, digits, size, threeDigits, time} from '../../words.js';

/** @import {Span} from './lanes.js' */
/**
 * @typedef {object} Mark As in the JSON format.
 * @property {string} kind
 * @property {number} startMillis
 * @property {number} durationMillis
 * @property {number} [spanMillis]
 * @property {number} [count]
 * @property {string} detail
 *
 * @typedef {{unit: string, atMillis: number[], values: number[]}} Series
 *
 * @typedef {object} Chart
 * @property {string} name
 * @property {number[]} atMillis
 * @property {number[]} values
 * @property {number} top the value at the lane's upper edge
 * @property {string} summary
 * @property {(value: number) => string} spell
 */

/** The first that a capture has is always shown. A rate is the growth of the counters' sum. */
const CHARTS = [
  {name: 'Container', of: ['container-memory'], limit: 'container-limit'},
  {name: 'Resident', of: ['resident']},
  {name: 'Heap after GC', of: ['heap-after-gc'], limit: 'heap-max'},
  {name: 'Heap', of: ['heap-used'], limit: 'heap-max'},
  {name: 'Metaspace', of: ['metaspace-used'], limit: 'metaspace-limit'},
  {name: 'Code cache', of: ['code-cache-used'], limit: 'code-cache-size'},
  {name: 'Cores busy', of: ['cpu-user', 'cpu-system'], limit: 'cores-allowed', rate: true},
  {name: 'Waiting for a core', of: ['run-queue-time'], rate: true},
  {name: 'Java threads', of: ['threads-live']},
  {name: 'Descriptors', of: ['descriptors'], limit: 'descriptor-limit'},
  {name: 'Classes loaded', of: ['classes-loaded']},
  {name: 'Compilations/s', of: ['compilations'], rate: true},
];

/** A limit that is this much above the values would flatten them. */
const FAR = 10;

/** A step for each stretch between two readings. @param {Series[]} parts */
function rateOf(parts) {
  const {unit, atMillis} = parts[0];
  /** @type {Series} */
  const rate = {unit: 'rate', atMillis: [], values: []};
  for (let from = 0, to = 1; to < atMillis.length; to++) {
    const millis = atMillis[to] - atMillis[from];
    // CPU time comes in steps of 10 ms, so a shorter stretch would be noise.
    if (millis < 200) continue;
    const growth = parts.reduce((sum, part) => sum + valueAt(part, atMillis[to]) - valueAt(part, atMillis[from]), 0);
    const value = Math.max(0, growth) / millis * (unit === 'nanos' ? 1e-6 : 1e3);
    rate.atMillis.push(atMillis[from], atMillis[to]);
    rate.values.push(value, value);
    from = to;
  }
  return rate;
}

/** @param {Record<string, Series>} counters @returns {Chart[]} */
export function chartsOf(counters) {
  return CHARTS.filter(chart => chart.of.every(name => name in counters)).flatMap(({name, of, limit, rate}) => {
    const {unit, atMillis, values} = rate ? rateOf(of.map(part => counters[part])) : counters[of[0]];
    if (values.length < 2) return [];
    const spell = unit === 'bytes' ? size : rate ? threeDigits : digits;
    const bound = counters[limit ?? ''];
    const allowed = bound ? bound.values[bound.values.length - 1] / (bound.unit === 'millicores' ? 1000 : 1) : 0;
    const most = Math.max(...values);
    const summary = spell(values[values.length - 1]) + (allowed ? ` of ${spell(allowed)}` : '');
    return [{name, atMillis, values, spell, summary, top: allowed < FAR * most ? Math.max(most, allowed) : most}];
  });
}

/** The last value that was read by then. @param {{atMillis: number[], values: number[]}} series @param {number} millis */
export function valueAt({atMillis, values}, millis) {
  const later = atMillis.findIndex(at => at > millis);
  return values[later < 0 ? values.length - 1 : Math.max(0, later - 1)];
}

/** @param {Mark} mark */
export const spanOf = mark => mark.spanMillis ?? mark.durationMillis;

/** The longest of the marks near a time. @param {Mark[]} marks @param {number} millis @param {number} near */
export const markAt = (marks, millis, near) =>
  marks.filter(mark => mark.startMillis - near <= millis && millis <= mark.startMillis + spanOf(mark) + near)
    .sort((one, other) => other.durationMillis - one.durationMillis).at(0);

/** @param {Mark} mark */
export function markText(mark) {
  const several = (mark.count ?? 1) > 1 ? ` in ${count(mark.count ?? 1, mark.kind === 'throttled' ? 'period' : 'pause')}` : '';
  const what = mark.kind === 'gc' ? mark.detail || 'collection' : [mark.kind, mark.detail].filter(Boolean).join(': ');
  return `${time(1e6 * mark.durationMillis)}${several}: ${what}`;
}

/** For each pixel, the share of its time that the marks took. @param {Mark[]} marks @param {Span} span @param {number} width */
export function stoppedShares(marks, span, width) {
  const shares = new Float64Array(width);
  const perMilli = width / (span.to - span.from);
  for (const mark of marks.filter(one => spanOf(one) > 0)) {
    const left = (mark.startMillis - span.from) * perMilli;
    const right = left + spanOf(mark) * perMilli;
    for (let x = Math.max(0, Math.floor(left)); x < Math.min(width, right); x++) {
      shares[x] += (Math.min(right, x + 1) - Math.max(left, x)) * mark.durationMillis / spanOf(mark);
    }
  }
  return shares;
}
