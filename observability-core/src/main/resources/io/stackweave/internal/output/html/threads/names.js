// Threads as links and lists.

import {change} from '../address.js';
import {button, element, joined} from '../dom.js';
import {digits} from '../words.js';
import {headCount} from './model.js';
import {ALARMS, byPool, nameOf} from './text.js';

/** @import {View} from '../address.js' */
/** @import {Child} from '../dom.js' */
/** @import {Thread} from './model.js' */
/** @import {Remark} from './text.js' */

/**
 * The first few items, and a button that adds the rest. The button counts threads, not items.
 * @template {{threads: Thread[]}} Item
 * @param {'span' | 'div' | 'ul'} tag @param {Item[]} items @param {number} limit @param {string} separator @param {(item: Item) => Child} render
 */
export function some(tag, items, limit, separator, render) {
  const shown = items.length > limit + 1 ? limit : items.length;
  const list = element(tag, '', ...joined(items.slice(0, shown).map(render), separator));
  const rest = items.slice(shown);
  if (rest.length > 0) {
    const more = element(tag === 'ul' ? 'li' : 'span', 'rest', ' and ', button('plain more', () => {
      rest.forEach(item => more.before(separator, render(item)));
      more.remove();
    }, `${digits(headCount(rest.flatMap(item => item.threads)))} more`));
    list.append(more);
  }
  return list;
}

/** A link within the page. @param {string} href @param {() => View} changes what a plain click changes @param {string} label */
export function viewLink(href, changes, label) {
  const made = Object.assign(element('a', '', label), {href});
  made.addEventListener('click', event => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    change(changes());
  });
  return made;
}

/** It leads to a thread, and drops the filters if they hide it. @param {Thread} thread @param {string} label */
export const link = (thread, label = nameOf(thread)) => viewLink(`#at=${thread.id}`,
  () => ({at: `${thread.id}`, card: '', ...thread.group?.shown.includes(thread) ? {} : {name: '', frame: '', state: ''}}), label);

/** @param {Thread[]} list */
export const links = list => some('span', byPool(list), 4, ', ', ({threads, label}) => link(threads[0], label));

/** @param {Remark} remark */
export function remarkView(remark) {
  const parts = remark.map(part => typeof part === 'string' ? part : Array.isArray(part) ? links(part) : link(part));
  return element('span', ALARMS.some(alarm => alarm === remark[0]) ? 'remark alarm' : 'remark', ...parts);
}
