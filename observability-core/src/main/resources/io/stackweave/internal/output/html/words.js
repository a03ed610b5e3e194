// How numbers are spelled.

/** @param {number} n */
export const digits = n => n.toLocaleString('en');

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${digits(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @param {number} value */
export const threeDigits = value =>
  value.toLocaleString('en', value < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0});

/** @param {number} nanos */
export const time = nanos =>
  nanos >= 999.5e6 ? `${threeDigits(nanos / 1e9)} s` : `${threeDigits(nanos / 1e6)} ms`;

/** @param {number} bytes */
export function size(bytes) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB', 'PB'];
  let power = 0;
  while (bytes >= 999.5 * 1024 ** power && power < units.length - 1) power++;
  return `${threeDigits(bytes / 1024 ** power)} ${units[power]}`;
}

/** @param {number} part @param {number} whole */
export const share = (part, whole) =>
  `${(100 * part / (whole || 1)).toFixed(part > 0 && part * 1000 < whole ? 3 : 1)}%`;
