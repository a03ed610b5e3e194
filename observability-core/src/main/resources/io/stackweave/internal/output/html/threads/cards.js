// A card shows one group: its threads, what they wait for, and their stack.

import {addressWith, view} from '../address.js';
import {button, byId, element, find, joined, swatch} from '../dom.js';
import {count} from '../words.js';
import {dump} from './loaded.js';
import {framesOf, headCount} from './model.js';
import {remarkView, some, viewLink} from './names.js';
import {byName, byPool, cardText, identity, linesOf, ownCall} from './text.js';

/** @import {Found} from './filter.js' */
/** @import {Frame, Group, Thread, Values} from './model.js' */
/** @import {Name} from './text.js' */

/** A deeper stack scrolls inside its card. */
const DEEP = 60;
const MOST_LINES = 5;

/** The group that the address leads to. @returns {Group | undefined} */
export const targetGroup = () => view.card ? dump.groups[Number(view.card)] : view.at ? dump.threads[Number(view.at)]?.group : undefined;

/** A pool's chip opens into those of its threads. @param {Name} name @returns {HTMLElement} */
function chip({threads, label}) {
  const isTarget = threads.some(thread => `${thread.id}` === view.at);
  const names = byName(threads);
  if (names.length === 1) {
    return Object.assign(element('span', isTarget ? 'thread target' : 'thread', label), {title: identity(threads[0])});
  }
  const pool = button('thread', () => pool.replaceWith(some('span', names, 50, ', ', chip)), label);
  return Object.assign(pool, {title: 'Show their names'});
}

/** The thread that a link led to is named first, whatever its pool. @param {Thread[]} threads */
function chips(threads) {
  const target = threads.filter(thread => `${thread.id}` === view.at);
  return some('span', [...byName(target), ...byPool(threads.filter(thread => thread !== target[0]))], 8, ', ', chip);
}

/** @param {Group} group */
function membersView(group) {
  /** @param {{threads: Thread[]}} line */
  const hasTarget = ({threads}) => Number(threads.some(thread => `${thread.id}` === view.at));
  const lines = linesOf(group).sort((a, b) => hasTarget(b) - hasTarget(a));
  const list = some('ul', lines, MOST_LINES, '', ({remarks, threads}) =>
    element('li', '', ...joined([...headCount(group.shown) > 1 ? [chips(threads)] : [], ...remarks.map(remarkView)], ' · ')));
  // Each may wait for a socket or a lock of its own, and then the lines do not show the pools.
  if (lines.length > MOST_LINES) list.prepend(element('li', 'pools', chips(group.shown)));
  return Object.assign(list, {className: 'members'});
}

/** Runs of native frames fold. The one that starts a Java thread says little, so it starts folded. @param {Frame[]} frames @param {Values} values @param {Found} found */
function stackView(frames, values, found) {
  /** @param {string} line */
  const valueView = line => element('div', 'value', found.has(line) ? element('mark', '', line) : line);
  /** @param {Frame} frame */
  const frameView = frame => element('div', `frame ${frame.kind}${frame.own ? ' own' : ''}`,
    found.has(frame) ? element('mark', '', frame.name) : frame.name, ' ', element('span', 'faint', frame.place));
  /** @param {Frame | undefined} frame */
  const folds = frame => frame?.kind === 'native' || frame?.kind === 'stub';
  /** @type {Frame[][]} */
  const runs = [];
  for (const frame of frames) {
    if (folds(frame) && folds(runs.at(-1)?.[0])) runs[runs.length - 1].push(frame);
    else runs.push([frame]);
  }
  const hasJava = runs.some(run => run[0].kind === 'java');
  const stack = element('div', frames.length > DEEP ? 'stack deep' : 'stack');
  let passed = 0;
  for (const run of runs) {
    passed += run.length;
    if (!folds(run[0])) {
      stack.append(frameView(run[0]), ...values[passed - 1]?.map(valueView) ?? []);
      continue;
    }
    const preview = element('span', 'preview', `: ${run[0].name}`, run.length > 1 ? ' …' : '');
    const details = element('details', '', element('summary', '', count(run.length, 'native frame'), preview));
    details.open = run.some(frame => found.has(frame)) || !(view.fold || (hasJava && run === runs.at(-1)));
    run.forEach(frame => details.append(frameView(frame)));
    stack.append(details);
  }
  return stack;
}

/** @param {Group} group */
const textOf = group => cardText(group, framesOf(dump.data, group.stack));

/** The clipboard's newer interface is missing from a page that is served over plain HTTP. */
let textToCopy = '';

/** @param {Group} group */
function copyButton(group) {
  const made = button('copy', () => {
    textToCopy = textOf(group);
    made.textContent = document.execCommand('copy') ? 'Copied' : 'Not copied';
    textToCopy = '';
    setTimeout(() => made.textContent = 'Copy', 1500);
  }, 'Copy');
  return made;
}

/** @param {Element} made a card */
export const groupOf = made => dump.groups[Number(made.id.slice('card-'.length))];

/** A selection from a card's title into its stack, or over several cards, copies them in full. */
function selectedCardsText() {
  /** @param {Node} node */
  const touches = node => getSelection()?.containsNode(node, true);
  const cards = [...byId('groups').children].filter(touches);
  const whole = cards.length > 1 || cards.some(made => ['h2', '.stack'].every(part => touches(find(part, made))));
  return whole ? cards.map(made => textOf(groupOf(made))).join('\n') : '';
}

document.addEventListener('copy', event => {
  const text = textToCopy || selectedCardsText();
  if (text) {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  }
});

/** @param {Group} group @param {Found} found */
export function card(group, found) {
  const [first] = group.shown;
  const size = headCount(group.shown);
  const noun = group.shown.every(thread => thread.virtual) ? 'virtual thread' : 'thread';
  const frames = framesOf(dump.data, group.stack);
  const here = {card: `${group.id}`, at: ''};
  const title = element('h2', '',
    element('bdi', 'title', size === 1 ? first.name : count(size, noun)), ' ',
    element('span', 'faint', size === 1 ? identity(first) : 'with the same stack'), ' ',
    element('span', 'state', swatch(group.state), group.state));
  const made = element('section', targetGroup() === group ? 'group target' : 'group',
    element('div', 'actions', copyButton(group), Object.assign(viewLink(addressWith(here), () => here, 'Link'), {className: 'self'})),
    title, element('p', 'call', ownCall(frames)), membersView(group), stackView(frames, first.values ?? {}, found));
  return Object.assign(made, {id: `card-${group.id}`, tabIndex: -1});
}
