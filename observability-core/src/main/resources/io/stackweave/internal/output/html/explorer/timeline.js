// Draws the timeline, and follows the picks and drags in it.

import {change, preview, view} from '../address.js';
import {button, byId, element, keepingFocus, setAria} from '../dom.js';
import {listIn, remembered, toggled} from '../lists.js';
import {digits} from '../words.js';
import {data, profile} from './loaded.js';
import {binsOf, lanesOf, poolsOf} from './model/lanes.js';
import {STATE} from './model/profile.js';
import {isOn} from './model/selection.js';
import {amount, secondsText, ticksIn} from './model/units.js';
import {penOf} from './parts.js';
import {drawVitals} from './vitals.js';

/** @import {Lane, More, Span} from './model/lanes.js' */
/** @import {Selection} from './model/selection.js' */

const vitals = Object.assign(element('div', ''), {id: 'vitals'});
byId('tracks').before(vitals);
const chosenRange = element('div', '');
const brush = Object.assign(element('div', '', chosenRange), {
  id: 'brush',
  title: 'Drag to select a range. Green is running, red blocked, amber and blue waiting.',
});

/** The span of time that the lanes show. */
function windowOfView() {
  const [from, to] = [0, 1].map(end => ticksIn(profile, view.window.split('-')[end] ?? '', NaN));
  return from < to && from < profile.duration ? {from, to: Math.min(to, profile.duration)} : {from: 0, to: profile.duration};
}

/**
 * Each lane has a scale of its own, so that a quiet pool's burst shows.
 * @param {HTMLCanvasElement} canvas @param {Float64Array} bins @param {number} binWidth @param {string[]} colours
 */
function drawLane(canvas, bins, binWidth, colours) {
  const {pen, height} = penOf(canvas);
  const states = STATE + 1;
  let most = 0;
  for (let at = 0; at < bins.length; at += states) {
    most = Math.max(most, bins.subarray(at, at + states).reduce((sum, weight) => sum + weight));
  }
  for (let at = 0; at < bins.length; at += states) {
    const left = Math.round(at / states * binWidth);
    const right = Math.round((at / states + 1) * binWidth);
    for (let state = 0, y = height; state < colours.length; state++) {
      const tall = bins[at + state] / most * (height - 4);
      if (tall > 0) {
        pen.fillStyle = colours[state];
        pen.fillRect(left, y -= tall, right - left, Math.max(1, tall));
      }
    }
  }
}

/** @param {More} more */
function moreView({rest, key}) {
  const open = () => change({open: [...listIn(view.open), key].join(',')});
  return element('div', 'lane', element('div', 'label', button('plain', open, `${digits(rest)} more`)));
}

/** @param {Lane} lane */
function laneView(lane) {
  const {name, term, pool} = lane;
  const pick = button('plain pick', event => {
    const adds = term && (event.ctrlKey || event.metaKey || event.shiftKey);
    change({thread: adds ? toggled(listIn(view.thread), term).join(',') : view.thread === term ? '' : term});
  }, element('bdi', '', name), element('span', 'faint', pool ? ` ×${digits(lane.threads.length)}` : ''));
  pick.title = `${name}\nClick to pick, Ctrl-click to add`;
  const weight = element('span', 'amount faint');
  const label = element('div', 'label', pick, weight);
  if (pool) {
    const expand = button('plain expand', () => change({open: toggled(listIn(view.open), pool).join(',')}));
    setAria(expand, 'expanded', listIn(view.open).includes(pool));
    expand.setAttribute('aria-label', `Threads of ${name}`);
    label.prepend(Object.assign(expand, {id: `pool-${pool}`}));
  }
  const canvas = element('canvas', '');
  return {...lane, weight, canvas, row: element('div', lane.member ? 'lane member' : 'lane', label, canvas)};
}

/** @param {Span} span @param {number} width */
function drawAxis(span, width) {
  const rough = (span.to - span.from) / Math.max(1, width / 90);
  const power = Math.max(profile.ticksPerMilli, 10 ** Math.floor(Math.log10(rough)));
  const step = power * ([1, 2, 5].find(factor => power * factor >= rough) ?? 10);
  const ruler = element('div', '');
  for (let at = Math.ceil(span.from / step) * step; at < span.to; at += step) {
    const mark = element('span', '', secondsText(profile, at).replace('s', ' s'));
    mark.style.left = `${100 * (at - span.from) / (span.to - span.from)}%`;
    ruler.append(mark);
  }
  byId('axis').replaceChildren(ruler);
}

const poolsFor = remembered((/** @type {boolean} */ holders, /** @type {boolean} */ showIdle) => poolsOf(profile, {holders, showIdle}));

/** @param {boolean} holders @param {boolean} showIdle @param {string} open @param {unknown[]} _others what else makes it draw anew */
function drawLanes(holders, showIdle, open, ..._others) {
  const all = lanesOf(profile, poolsFor(holders, showIdle), listIn(open)).map(lane => 'rest' in lane ? moreView(lane) : laneView(lane));
  keepingFocus(() => byId('tracks').replaceChildren(...all.map(lane => 'row' in lane ? lane.row : lane), ...data.timed ? [brush] : []));
  const lanes = all.filter(lane => 'row' in lane);
  const width = brush.clientWidth;
  if (width > 0) {
    const {ofLanes, binWidth} = binsOf(profile, {holders, showIdle}, lanes, windowOfView(), width);
    const style = getComputedStyle(brush);
    const colours = data.states.map(state => style.getPropertyValue(`--${state}`));
    lanes.forEach((lane, n) => drawLane(lane.canvas, ofLanes[n], binWidth, colours));
    drawAxis(windowOfView(), width);
    keepingFocus(() => drawVitals(vitals, windowOfView()));
  }
  return lanes;
}

const lanesFor = remembered(drawLanes);

/** @param {Selection} selection */
export function showTimeline(selection) {
  const shown = isOn(view.timeline, data.timed && innerWidth > 700);
  setAria(byId('fold-timeline'), 'expanded', shown);
  byId('lanes').hidden = !shown;
  if (!shown) return;
  for (const lane of lanesFor(selection.holders, selection.showIdle, view.open, view.window, innerWidth)) {
    const chosen = lane.threads.filter(id => selection.chosen[id]).length;
    const weight = lane.threads.reduce((sum, id) => sum + selection.ofThreads[id], 0);
    lane.weight.textContent = weight ? amount(profile, weight) : '';
    lane.row.classList.toggle('chosen', selection.threads.length > 0 && lane.term !== '' && chosen === lane.threads.length);
    lane.row.classList.toggle('other', chosen === 0);
  }
  const span = windowOfView();
  /** @param {number} ticks */
  const percent = ticks => `${100 * ticks / (span.to - span.from)}%`;
  const {from, to, partial} = selection.range;
  chosenRange.hidden = !partial;
  Object.assign(chosenRange.style, {left: percent(from - span.from), width: percent(to - from)});
}

// A drag selects a range, and a click drops it.
brush.addEventListener('pointerdown', down => {
  if (down.button !== 0) return;
  const box = brush.getBoundingClientRect();
  const span = windowOfView();
  const earlier = {from: view.from, to: view.to};
  /** @param {number} x */
  const textAt = x => secondsText(profile, span.from + Math.max(0, Math.min(1, (x - box.left) / box.width)) * (span.to - span.from));
  /** @param {PointerEvent} event */
  const rangeTo = ({clientX}) => Math.abs(clientX - down.clientX) < 3 ? {from: '', to: ''}
    : {from: textAt(Math.min(clientX, down.clientX)), to: textAt(Math.max(clientX, down.clientX))};
  const drag = new AbortController();
  const {signal} = drag;
  brush.setPointerCapture(down.pointerId);
  brush.addEventListener('pointermove', event => preview(rangeTo(event)), {signal});
  brush.addEventListener('pointerup', event => {
    drag.abort();
    change(rangeTo(event));
  }, {signal});
  brush.addEventListener('pointercancel', () => {
    drag.abort();
    preview(earlier);
  }, {signal});
});
