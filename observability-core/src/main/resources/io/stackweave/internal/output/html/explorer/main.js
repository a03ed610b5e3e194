// Ties the controls to the view, and draws the page from it.

import {change, follow, tieField, view} from '../address.js';
import {byId, expandsOnClick, field, find, isInField, setAria} from '../dom.js';
import {remembered} from '../lists.js';
import {MALFORMED, matcher} from '../matcher.js';
import {count, share, time} from '../words.js';
import {showLegend} from './flame-colours.js';
import {scroller} from './flame-graph.js';
import {showFlame} from './flame-input.js';
import {data, profile} from './loaded.js';
import {CallTree} from './model/call-tree.js';
import {SELECTING, isOn, search, select} from './model/selection.js';
import {amount, countsSamples, fullAmount, secondsText} from './model/units.js';
import {showPanel} from './panel.js';
import {bothSides} from './parts.js';
import {showList} from './tables.js';
import {showTimeline} from './timeline.js';
import {showWaits} from './waits.js';

/** @import {View} from '../address.js' */
/** @import {Found, Range, Selection} from './model/selection.js' */

const LISTS = ['functions', 'libraries', 'packages'];
const tabs = [...byId('tabs').querySelectorAll('button')];

const selectionFor = remembered((/** @type {string[]} */ ..._inputs) => select(profile, view));
const currentSelection = () => selectionFor(...SELECTING.map(name => view[name]));
const foundFor = remembered(search);
const treeFor = remembered((/** @type {Selection} */ selection, /** @type {boolean} */ inverted) => new CallTree(selection, inverted));

/** @param {string} id @param {string} name @param {() => boolean} isTicked @param {(ticked: boolean) => View} alsoChange */
function tieBox(id, name, isTicked, alsoChange = () => ({zoom: ''})) {
  const box = field(id);
  box.addEventListener('change', () => change({[name]: `${Number(box.checked)}`, ...alsoChange(box.checked)}));
  return () => box.checked = isTicked();
}

const fillControls = [
  tieField('search', 'q'),
  tieField('from', 'from'),
  tieField('to', 'to'),
  tieField('thread', 'thread'),
  tieBox('idle', 'idle', () => currentSelection().showIdle, () => ({})),
  // The threads that were picked as waiters lead to the holders of their locks, and back.
  tieBox('holders', 'holders', () => currentSelection().holders, ticked => ticked
    ? {zoom: '', waiters: view.thread, thread: ''} : {zoom: '', waiters: '', thread: currentSelection().waiters.join(',')}),
  tieBox('by-thread', 'threads', () => currentSelection().byThread),
  tieBox('plumbing', 'plumbing', () => isOn(view.plumbing, false)),
  () => field('width').value = view.width,
  () => field('root-span').value = data.rootSpans?.[currentSelection().rootSpan] ?? '',
];

/** @param {Range} range */
const windowText = range => `${secondsText(profile, range.from)}-${secondsText(profile, range.to)}`;

/** @param {Selection} selection */
function showSlice({range, total, idle, chosen, threads, waiters, showIdle}) {
  const narrowed = range.partial || threads.length + waiters.length > 0;
  const fault = range.fault ?? (chosen.includes(1) || !narrowed ? '' : 'No thread has such a name or id');
  const length = range.partial ? ` in ${time((range.to - range.from) * data.clockNanos)}` : '';
  const locks = waiters.length > 0 ? `, of all who waited for the locks of ${waiters.join(', ')}` : '';
  field('selected').value = fault || (narrowed ? `${fullAmount(profile, total)}${length}${locks}` : data.timed ? 'Drag to select a range' : '');
  byId('selected').className = fault ? 'alarm' : narrowed ? '' : 'hint';
  byId('clear').hidden = !(view.from || view.to || view.thread || view.waiters);
  byId('magnify').hidden = !range.partial && !view.window;
  byId('magnify').textContent = range.partial && view.window !== windowText(range) ? 'Magnify' : 'Whole timeline';
  byId('idle-option').hidden = idle === 0 && view.idle !== '1';
  byId('idle-text').textContent =
    `Show idle threads (${amount(profile, idle)}, ${showIdle ? share(idle, total) : `${share(idle, total + idle)}, hidden`})`;
}

/** @param {Selection} selection @param {Found | null} found @param {boolean} isList */
function matchesText(selection, found, isList) {
  if (!matcher(view.q)) return MALFORMED;
  if (!found) return '';
  if (found.weight + found.before + found.after === 0) return 'No match';
  const weight = countsSamples(profile) ? count(found.weight, 'sample') : amount(profile, found.weight);
  const figures = data.diff ? bothSides(found.before, found.after) : `${weight}, ${share(found.weight, selection.total)}`;
  return `${figures}${isList ? '' : ' · Enter zooms to each'}`;
}

/** @param {Selection} selection */
function whyEmpty(selection) {
  if (profile.samples.size === 0) return data.whyEmpty;
  return selection.idle > 0 ? 'These threads were all idle. Tick "Show idle threads" to see them.'
    : 'No samples in this selection.';
}

function showExplorer() {
  const selection = currentSelection();
  const found = foundFor(selection, view.q);
  const isList = LISTS.includes(view.view);
  const empty = selection.total === 0;
  fillControls.forEach(fill => fill());
  for (const tab of tabs) setAria(tab, 'pressed', tab.value === view.view);
  field('matches').value = matchesText(selection, found, isList);
  setAria(byId('search'), 'invalid', !matcher(view.q));
  field('reset').disabled = isList || !view.zoom;
  byId('empty').textContent = whyEmpty(selection);
  byId('empty').hidden = !empty;
  byId('panel').hidden = empty;
  byId('list').hidden = empty || !isList;
  scroller.hidden = find('footer').hidden = empty || isList;
  if (!byId('timeline').hidden) {
    showSlice(selection);
    showTimeline(selection);
  }
  if (empty) return;
  showPanel(selection, view.fn);
  if (isList) showList(selection, found, view.view);
  else showFlame(treeFor(selection, view.view === 'inverse'), found);
}

/** @param {string} id @param {() => void} action */
const onClick = (id, action) => byId(id).addEventListener('click', action);
const zoomOut = () => change({zoom: '', fn: ''});

for (const tab of tabs) tab.addEventListener('click', () => change({view: tab.value, zoom: '', sort: '', rows: '', in: ''}));
onClick('reset', zoomOut);
onClick('clear', () => change({from: '', to: '', thread: '', waiters: '', window: ''}));
onClick('fold-timeline', () => change({timeline: byId('lanes').hidden ? '1' : '0'}));
onClick('magnify', () => change({window: byId('magnify').textContent === 'Magnify' ? windowText(currentSelection().range) : ''}));
expandsOnClick(byId('more-tools'));
byId('width').addEventListener('change', () => change({width: field('width').value}));
addEventListener('keydown', event => {
  // In a field, the first Escape zooms out and the next is the field's own.
  if (event.key !== 'Escape' || (isInField(event) && !view.zoom)) return;
  event.preventDefault();
  zoomOut();
});

byId('timeline').hidden = Boolean(data.diff) || profile.samples.size === 0;
byId('range').hidden = !data.timed;
byId('root-span-option').hidden = !data.rootSpans;
byId('root-span').append(...data.rootSpans?.slice(1).map(name => new Option(name, name)) ?? []);
byId('root-span').addEventListener('change', () => change({root: field('root-span').value, zoom: ''}));
byId('width-option').hidden = !data.diff;
byId('by-thread-option').hidden = Boolean(data.diff);
byId('holders-option').hidden = data.event !== 'lock' || Boolean(data.diff);

showLegend();
showWaits();
follow(showExplorer);
addEventListener('resize', showExplorer);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', showExplorer);
