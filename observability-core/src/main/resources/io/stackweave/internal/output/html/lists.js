// Small things that lists, maps and results need.

/** @param {string} text */
export const listIn = text => text.split(',').map(item => item.trim()).filter(Boolean);

/** @param {string[]} list @param {string} item */
export const toggled = (list, item) => list.includes(item) ? list.filter(other => other !== item) : [...list, item];

/** Without what is false or empty. @template T @param {(T | false | 0 | '' | null | undefined)[]} list */
export const present = list => /** @type {T[]} */ (list.filter(Boolean));

/** @template Key @param {Map<Key, number>} map @param {Key} key @param {number} weight */
export const add = (map, key, weight) => map.set(key, (map.get(key) ?? 0) + weight);

/** @template Key @param {Iterable<[Key, number]>} map @param {number} limit */
export const heaviest = (map, limit) => [...map].sort((a, b) => b[1] - a[1]).slice(0, limit);

/** Numbers keys as they are met. @template Key @param {Map<Key, number>} numbers @param {Key} key */
export const numberOf = (numbers, key) => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;

/** Splits a list by a key, in the order of first use. @template T @param {Iterable<T>} list @param {(item: T) => unknown} keyOf */
export function split(list, keyOf) {
  /** @type {Map<unknown, T[]>} */
  const parts = new Map();
  for (const item of list) {
    const key = keyOf(item);
    if (!parts.get(key)?.push(item)) parts.set(key, [item]);
  }
  return [...parts.values()];
}

/**
 * The first few of a list in an order, without sorting the rest.
 * @param {Iterable<number>} list @param {number} limit @param {(a: number, b: number) => number} order
 */
export function firstFew(list, limit, order) {
  const best = [];
  let last = null;
  for (const item of list) {
    if (last === null || order(item, last) < 0) best.push(item);
    if (best.length > 2 * limit) {
      best.sort(order).splice(limit);
      last = best[limit - 1];
    }
  }
  return best.sort(order).slice(0, limit);
}

/** The indexes of the greatest few values above 0, greatest first. @param {Float64Array} values @param {number} limit */
export const greatest = (values, limit) =>
  firstFew(values.keys(), limit, (a, b) => values[b] - values[a]).filter(i => values[i] > 0);

/**
 * Remembers a result for as long as what it was made from stays the same.
 * @template {unknown[]} Inputs @template Result
 * @param {(...inputs: Inputs) => Result} make
 * @returns {(...inputs: Inputs) => Result}
 */
export function remembered(make) {
  /** @type {{inputs: Inputs, result: Result} | null} */
  let last = null;
  return (...inputs) => {
    if (!last || inputs.some((input, i) => input !== last?.inputs[i])) last = {result: make(...inputs), inputs};
    return last.result;
  };
}
