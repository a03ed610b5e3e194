// Draws the pauses and the counters above the threads' lanes.

import {change, view} from '../address.js';
import {button, element, setAria} from '../dom.js';
import {pageData} from '../header.js';
import {listIn, toggled} from '../lists.js';
import {time} from '../words.js';
import {profile} from './loaded.js';
import {chartsOf, markAt, markText, spanOf, stoppedShares, valueAt} from './model/signs.js';
import {secondsText} from './model/units.js';
import {penOf} from './parts.js';

/** @import {Span} from './model/lanes.js' */
/** @import {Chart, Mark} from './model/signs.js' */

/** Its place among the lanes that are open. No pool has this name. */
const KEY = ':vitals';

/** @type {Mark[]} */
const marks = pageData.marks ?? [];
const charts = chartsOf(pageData.counters ?? {});

/** @param {string} name @param {string} amount */
function rowOf(name, amount) {
  const canvas = element('canvas', '');
  const label = element('div', 'label', element('span', 'name', name), element('span', 'amount faint', amount));
  return {canvas, label, row: element('div', 'vital', label, canvas)};
}

/** @param {HTMLCanvasElement} canvas @param {string} name */
const colourOf = (canvas, name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);

/** @param {MouseEvent} event @param {Span} span in milliseconds */
function pointedAt(event, span) {
  const perPixel = (span.to - span.from) / /** @type {HTMLElement} */ (event.target).clientWidth;
  return {millis: span.from + event.offsetX * perPixel, perPixel};
}

/** A bar is as tall as the share of its time that was stopped. @param {string} name @param {Mark[]} shown @param {Span} span */
function marksRow(name, shown, span) {
  const {canvas, label, row} = rowOf(name, time(1e6 * shown.reduce((sum, mark) => sum + mark.durationMillis, 0)));
  /** @param {MouseEvent} event */
  const under = event => {
    const {millis, perPixel} = pointedAt(event, span);
    return markAt(shown, millis, 3 * perPixel);
  };
  canvas.addEventListener('mousemove', event => {
    const mark = under(event);
    canvas.title = mark ? `${markText(mark)}\nClick to select its time` : '';
  });
  canvas.addEventListener('click', event => {
    const mark = under(event);
    if (!mark) return;
    const [from, to] = [Math.floor(mark.startMillis), Math.ceil(mark.startMillis + spanOf(mark))];
    change({from: secondsText(profile, from * profile.ticksPerMilli), to: secondsText(profile, to * profile.ticksPerMilli)});
  });
  const draw = () => {
    const {pen, height} = penOf(canvas);
    for (const [kind, colour] of [['throttled', 'WAITING'], ['safepoint', 'HOLDING'], ['gc', 'BLOCKED']]) {
      pen.fillStyle = colourOf(canvas, colour);
      stoppedShares(shown.filter(mark => mark.kind === kind), span, canvas.clientWidth).forEach((share, x) => {
        const tall = Math.max(1, Math.min(1, share) * (height - 3));
        if (share > 0.001) pen.fillRect(x, height - tall, 1, tall);
      });
    }
  };
  return {row, label, draw};
}

/** @param {Chart} chart @param {Span} span */
function chartRow(chart, span) {
  const {canvas, label, row} = rowOf(chart.name, chart.summary);
  canvas.addEventListener('mousemove', event => {
    canvas.title = `${chart.name}: ${chart.spell(valueAt(chart, pointedAt(event, span).millis))}`;
  });
  const draw = () => {
    const {pen, height} = penOf(canvas);
    /** @param {number} millis */
    const xOf = millis => (millis - span.from) / (span.to - span.from) * canvas.clientWidth;
    pen.beginPath();
    chart.values.forEach((value, n) => pen.lineTo(xOf(chart.atMillis[n]), height - 1 - value / (chart.top || 1) * (height - 4)));
    pen.strokeStyle = pen.fillStyle = colourOf(canvas, 'accent');
    pen.stroke();
    pen.lineTo(xOf(chart.atMillis[chart.atMillis.length - 1]), height);
    pen.lineTo(xOf(chart.atMillis[0]), height);
    pen.globalAlpha = 0.15;
    pen.fill();
  };
  return {row, label, draw};
}

/** @param {HTMLElement} parent @param {Span} ticks the time that the lanes show */
export function drawVitals(parent, ticks) {
  if (marks.length === 0 && charts.length === 0) return;
  const span = {from: ticks.from / profile.ticksPerMilli, to: ticks.to / profile.ticksPerMilli};
  const open = listIn(view.open).includes(KEY);
  const throttled = marks.filter(mark => mark.kind === 'throttled');
  const knowsPauses = marks.length > throttled.length || 'safepoints' in pageData.counters;
  const rows = [
    ...knowsPauses ? [marksRow('Pauses', marks.filter(mark => mark.kind !== 'throttled'), span)] : [],
    ...throttled.length > 0 ? [marksRow('Throttled', throttled, span)] : [],
    ...(open ? charts : charts.slice(0, 1)).map(chart => chartRow(chart, span)),
  ];
  if (charts.length > 1) {
    const expand = button('plain expand', () => change({open: toggled(listIn(view.open), KEY).join(',')}));
    setAria(expand, 'expanded', open);
    expand.setAttribute('aria-label', 'All vital signs');
    rows[0].label.prepend(Object.assign(expand, {id: 'all-vitals', title: 'All vital signs'}));
  }
  parent.replaceChildren(...rows.map(({row}) => row));
  rows.forEach(({draw}) => draw());
}
