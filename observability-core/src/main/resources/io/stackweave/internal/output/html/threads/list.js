// The list of cards, which grows as the reader scrolls, and the reader's place in it.

import {byId, find} from '../dom.js';
import {count} from '../words.js';
import {card, groupOf, targetGroup} from './cards.js';
import {dump} from './loaded.js';

/** @import {Found} from './filter.js' */
/** @import {Group} from './model.js' */

const BATCH = 40;
const FRAMES_IN_BATCH = 5000;
const SETTLE_MS = 150;

const cards = byId('groups');
const bar = find('nav');

/** @type {Group[]} */
let listed = [];

/** @type {Found} */
let found = new Set();
let nextListed = 0;
let settling = 0;

function showBatch() {
  const end = Math.min(listed.length, nextListed + BATCH);
  const made = [];
  for (let frames = 0; nextListed < end && frames < FRAMES_IN_BATCH; nextListed++) {
    made.push(card(listed[nextListed], found));
    frames += made[made.length - 1].querySelectorAll('.frame').length;
  }
  cards.append(...made);
  for (const stack of made.map(each => find('.deep:has(mark)', each)).filter(Boolean)) {
    stack.scrollTop = find('mark', stack).offsetTop - stack.clientHeight / 3;
  }
  byId('later').hidden = nextListed >= listed.length;
  byId('later').textContent = count(listed.length - nextListed, 'more stack');
}

/** @param {number} first */
function showFrom(first) {
  cards.replaceChildren();
  byId('earlier').hidden = first === 0;
  byId('earlier').textContent = `${count(first, 'stack')} before this`;
  nextListed = first;
  showBatch();
}

/** How much of the window's top the bar hides. */
const covered = () => getComputedStyle(bar).position === 'sticky' ? bar.offsetHeight : 0;

/** Makes a group's card, and scrolls its top to a height in the window. @param {Group} group @param {number} top */
function scrollToCard(group, top) {
  const at = listed.indexOf(group);
  if (at >= nextListed) showFrom(at);
  // Enough cards must follow to fill the window.
  if (nextListed - at < BATCH / 2) showBatch();
  const made = byId(`card-${group.id}`);
  scrollBy(0, made.getBoundingClientRect().top - top);
  return made;
}

/** The browser would restore a distance, but the cards before it may not be made yet. */
function rememberPlace() {
  clearTimeout(settling);
  const first = scrollY > 0 && [...cards.children].find(made => made.getBoundingClientRect().bottom > covered());
  const place = first ? {card: groupOf(first).id, top: first.getBoundingClientRect().top} : {};
  if (JSON.stringify(place) !== JSON.stringify(history.state ?? {})) history.replaceState(place, '');
}

/** @param {Group[]} groups @param {Found} marked @param {boolean} changed by a control, and not by the history */
export function showCards(groups, marked, changed) {
  clearTimeout(settling);
  [listed, found] = [groups, marked];
  showFrom(0);
  scrollTo(0, 0);
  const place = changed ? null : history.state;
  const target = targetGroup();
  if (place) {
    if (listed.includes(dump.groups[place.card])) scrollToCard(dump.groups[place.card], place.top);
  } else if (target && listed.includes(target)) {
    scrollToCard(target, covered() + 12).focus({preventScroll: true});
  } else {
    const mark = document.querySelector('mark')?.getBoundingClientRect();
    if (mark && mark.bottom > innerHeight) scrollBy(0, mark.top - innerHeight / 2);
  }
}

history.scrollRestoration = 'manual';
addEventListener('scroll', () => {
  clearTimeout(settling);
  settling = setTimeout(rememberPlace, SETTLE_MS);
});
addEventListener('viewleave', rememberPlace);
addEventListener('beforeunload', rememberPlace);
byId('earlier').addEventListener('click', () => showFrom(0));
byId('later').addEventListener('click', showBatch);
new IntersectionObserver(entries => entries.at(-1)?.isIntersecting && showBatch(), {rootMargin: '800px'}).observe(byId('later'));
// What the keys reach must not lie under the bar.
new ResizeObserver(() => find('main').style.setProperty('--covered', `${covered() + 12}px`)).observe(bar);
