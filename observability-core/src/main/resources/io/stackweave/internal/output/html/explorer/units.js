
// How weights and times are spelled.

function size(bytes) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB', 'PB'];
  let power = 0;
  while (bytes >= 999.5 * 1024 ** power && power < units.length - 1) power++;
  return `${threeDigits(bytes / 1024 ** power)} ${units[power]}`;
}

/** A weight with its unit: 340 ms, 1.2 GB. */
function amount(weight) {
  if (data.diff) return `${threeDigits(weight)}${data.diff.unit === '%' ? '' : ' '}${data.diff.unit}`;
  if (data.unit === 'bytes') return size(weight);
  return data.nanosPerWeight ? time(weight * data.nanosPerWeight) : weight.toLocaleString('en');
}

const countsSamples = data.unit === 'intervals';

/** Also tells how many samples that is, where it is known. */
function fullAmount(weight) {
  if (data.diff || !countsSamples) return amount(weight);
  return count(weight, 'sample') + (data.nanosPerWeight ? `, ${amount(weight)}` : '');
}

const share = (part, whole) =>
  `${(100 * part / (whole || 1)).toFixed(part > 0 && part * 1000 < whole ? 3 : 1)}%`;

/** Whether sampling alone could well have made this change. Comparison.java reckons the same way. */
function isNoise(before, after) {
  const {scale, grain, noiseDeviations} = data.diff;
  const deviation = Math.sqrt(before * scale[0] * grain[0] + after * scale[1] * grain[1]);
  return before === after || Math.abs(after - before) < noiseDeviations * deviation;
}

function changeView(before, after) {
  const text = `${after < before ? '−' : '+'}${amount(Math.abs(after - before))}`;
  const noise = isNoise(before, after);
  const made = element('span', noise ? 'noise' : after > before ? 'grew' : 'shrank', noise ? `~ ${text}` : text);
  made.title = noise ? 'Within sampling noise' : '';
  return made;
}

// Times count from the capture's start, in the unit of the samples' clock.
const TICKS_PER_MILLI = 1e6 / data.clockNanos;
const DURATION = data.durationNanos / data.clockNanos;
const INTERVAL = data.intervalNanos / data.clockNanos;

const secondsText = ticks => `${Math.round(ticks / TICKS_PER_MILLI) / 1000}s`;

/** Reads 5, 5.25s, 500ms or 2m, to the millisecond. NaN if it is none of these. */
function ticksIn(text, ifEmpty) {
  if (!text.trim()) return ifEmpty;
  const [, number, unit] = /^\s*(\d*[.,]?\d+|\d+\.)\s*(ms|s|m|h|)\s*$/i.exec(text) ?? [];
  const millis = {ms: 1, '': 1e3, s: 1e3, m: 6e4, h: 36e5}[unit?.toLowerCase()];
  return Math.round(number?.replace(',', '.') * millis) * TICKS_PER_MILLI;
}
