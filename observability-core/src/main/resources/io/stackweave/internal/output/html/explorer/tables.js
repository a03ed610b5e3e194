// The sortable lists of functions, libraries and packages.

import {change, view} from '../address.js';
import {button, byId, element, keepingFocus, swatch} from '../dom.js';
import {firstFew, remembered} from '../lists.js';
import {digits, share} from '../words.js';
import {data, profile} from './loaded.js';
import {JAVA, NAMED} from './model/profile.js';
import {commonest, groupingOf, sumBy, sumOwn} from './model/sums.js';
import {amount} from './model/units.js';
import {barred, changeView} from './parts.js';

/** @import {Found, Selection} from './model/selection.js' */
/** @import {Grouping} from './model/sums.js' */

/**
 * @typedef {{id: string, title: string, help: string, values: Float64Array, cell: (key: number) => HTMLElement}} Column
 * @typedef {{columns: Column[], present: Float64Array}} Columns The list begins sorted by the first.
 */

const ROWS_AT_FIRST = 50;

/** @type {Record<string, Grouping>} */
const groupings = {};

/** @param {string} kind */
const groupingFor = kind => groupings[kind] ??= groupingOf(profile, kind);

/** @param {Selection} selection @param {string} kind @returns {Columns} */
function profileColumns(selection, kind) {
  const {self, total} = sumBy(selection, groupingFor(kind));
  /** @param {string} id @param {string} title @param {string} help @param {Float64Array} values @returns {Column} */
  const column = (id, title, help, values) => ({
    id, title, help, values,
    cell: key => barred(
      element('td', 'number', ...values[key] ? [amount(profile, values[key]), ' ', element('span', 'faint', share(values[key], selection.total))] : []),
      values[key], selection.total),
  });
  const columns = [
    column('self', 'Self', kind === 'packages' ? 'In it, and in native code that it calls' : 'In it, without what it calls', self),
    column('total', 'Total', 'In it and in all that it calls', total),
  ];
  if (kind === 'functions') {
    const own = column('own', 'Self + libs', 'In a method, and in the libraries, JDK and JVM that it calls', sumOwn(selection));
    // Waits and allocations end in the same few functions, so their self says little.
    columns.splice(data.event === 'cpu' ? 1 : 0, 0, own);
  }
  return {columns, present: total};
}

/** @param {Selection} selection @param {string} kind @returns {Columns} */
function diffColumns(selection, kind) {
  const [before, after] = [selection.before, selection.after].map(weights => sumBy(selection, groupingFor(kind), weights));
  /** @param {'self' | 'total'} part @param {string} title @returns {Column} */
  const changeIn = (part, title) => ({
    id: part, title, help: '~ marks a change that is within sampling noise',
    values: after[part].map((value, key) => Math.abs(value - before[part][key])),
    cell: key => element('td', 'number', changeView(before[part][key], after[part][key])),
  });
  /** @param {string} id @param {string} title @param {Float64Array} values @returns {Column} */
  const side = (id, title, values) =>
    ({id, title, values, help: 'With all that it calls', cell: key => element('td', 'number', amount(profile, values[key]))});
  return {
    columns: [
      changeIn('self', 'Self change'), changeIn('total', 'Total change'),
      side('before', 'Before', before.total), side('after', 'After', after.total),
    ],
    present: before.total.map((value, key) => value + after.total[key]),
  };
}

const columnsFor = remembered(data.diff ? diffColumns : profileColumns);

/** @param {{id: string, title: string, help?: string}} column @param {string} sortedBy @param {boolean} ascending @param {string} className */
function headCell({id, title, help = ''}, sortedBy, ascending, className) {
  const flip = id === sortedBy ? !ascending : id === 'name';
  const sort = button('plain', () => change({sort: `${id}${flip ? '-up' : ''}`}), title);
  const cell = element('th', className, Object.assign(sort, {id: `sort-${id}`, title: help}));
  if (id === sortedBy) cell.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
  return cell;
}

/** For functions, who called them in the samples that end there: by name, and in Java. @param {Selection} selection @param {number[]} keys */
function callerTexts(selection, keys) {
  const [named, java] = [NAMED, JAVA].map(rank => commonest(selection, keys, item => profile.leafFunction[selection.stack[item]], item => {
    const at = profile.nearest(selection.first[item], selection.end[item] - 2, rank);
    return at < 0 ? -1 : profile.functionAt(at);
  }));
  return (/** @type {number} */ name) => {
    const callers = new Set([profile.frames.rank[profile.frameOfFunction[name]] < NAMED ? named(name) : -1, java(name)]);
    return [...callers].filter(caller => caller >= 0).map(caller => ` ← ${profile.shortName(caller)}`).join('');
  };
}

/** In a narrow list the callers give way first, then the package, the class, and the method last. @param {number} key @param {string} callers */
function functionCell(key, callers) {
  const short = profile.shortName(key);
  const dot = profile.libraryOf(profile.frameOfFunction[key]).startsWith('Java: ') ? Math.max(0, short.lastIndexOf('.')) : 0;
  const name = element('button', profile.isOwn(key) ? 'plain name own' : 'plain name',
    element('span', 'package', data.names[key].slice(0, -short.length)),
    element('span', 'class', short.slice(0, dot)), element('span', 'short', short.slice(dot)));
  return [swatch(profile.kindOf(profile.frameOfFunction[key])), name, element('span', 'faint callers', callers)];
}

/** The library or package that the functions are listed of, as in `packages:app.web`. */
function scopeOfView() {
  const [, kind, name] = /^(libraries|packages):(.*)$/s.exec(view.in) ?? [];
  if (!kind) return null;
  const {keyOf, names, title} = groupingFor(kind);
  const key = names.indexOf(name);
  return {label: `${title} ${name}`, has: (/** @type {number} */ frame) => key >= 0 && keyOf[frame] === key};
}

/** @param {Selection} selection @param {Found | null} found @param {string} kind */
export function showList(selection, found, kind) {
  const {names, keyOf, title} = groupingFor(kind);
  const {columns, present} = columnsFor(selection, kind);
  const scope = kind === 'functions' ? scopeOfView() : null;
  const wanted = new Uint8Array(names.length);
  keyOf.forEach((key, frame) => {
    const leftOut = (data.diff && profile.kindOf(frame) === 'gap') || (found && !found.frameHit[frame]) || (scope && !scope.has(frame));
    if (key >= 0 && present[key] > 0 && !leftOut) wanted[key] = 1;
  });
  const [id, direction] = view.sort.split('-');
  const keys = [...names.keys()].filter(key => wanted[key]);
  // A narrow list shows this column alone, so it must have something to say.
  const column = columns.find(each => each.id === id) ?? columns.find(each => keys.some(key => each.values[key] > 0)) ?? columns[0];
  const [sortedBy, up] = [id === 'name' ? id : column.id, Boolean(direction)];
  /** @type {(a: number, b: number) => number} */
  const order = id === 'name'
    ? (a, b) => names[a] < names[b] ? -1 : 1
    : (a, b) => column.values[a] - column.values[b] || present[a] - present[b];
  const shown = firstFew(keys, Number(view.rows) || ROWS_AT_FIRST, up ? order : (a, b) => order(b, a));
  const callers = kind === 'functions' ? callerTexts(selection, shown) : null;

  const head = element('tr', '',
    ...columns.map(each => headCell(each, sortedBy, up, each === column ? 'number' : 'number extra')),
    headCell({id: 'name', title}, sortedBy, up, ''));
  const rows = shown.map(key => {
    const cells = columns.map(each => each.cell(key));
    cells.forEach((cell, i) => cell.classList.toggle('extra', columns[i] !== column));
    const parts = callers ? functionCell(key, callers(key)) : [element('button', 'plain name', element('span', 'short', names[key]))];
    parts[callers ? 1 : 0].id = `row-${key}`;
    const row = element('tr', callers && names[key] === view.fn ? 'chosen' : '', ...cells, element('td', '', element('div', '', ...parts)));
    row.title = names[key];
    // A function opens in the panel. A library or package leads to its functions.
    row.addEventListener('click', () =>
      change(callers ? {fn: names[key]} : {view: 'functions', in: `${kind}:${names[key]}`, sort: '', rows: ''}));
    return row;
  });
  const rest = keys.length - shown.length;
  keepingFocus(() => byId('list').replaceChildren(
    scope ? element('p', 'scope', scope.label, ' ', button('plain', () => change({in: ''}), 'Show all')) : '',
    element('table', data.diff ? 'diff' : '', element('thead', '', head), element('tbody', '', ...rows)),
    rest > 0 ? button('', () => change({rows: `${shown.length * 4}`}), `${digits(rest)} more`) : ''));
}
