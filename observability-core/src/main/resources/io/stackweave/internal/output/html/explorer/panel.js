// The panel beside the graph: what is hottest in the selection, or all about one function.

import {change} from '../address.js';
import {button, byId, element} from '../dom.js';
import {greatest, heaviest, present, remembered} from '../lists.js';
import {share} from '../words.js';
import {data, profile} from './loaded.js';
import {sliceOptions} from './model/options.js';
import {commonestCalls, excessOf, neighbours, sumOwn} from './model/sums.js';
import {amount, isNoise} from './model/units.js';
import {barred, bothSides, changeView} from './parts.js';

/** @import {Child} from '../dom.js' */
/** @import {Selection} from './model/selection.js' */

const ROWS = 8;
const OTHER_ROWS = 4;

/** @param {number} name */
const functionLink = name => Object.assign(
  button(profile.isOwn(name) ? 'plain own' : 'plain', () => change({fn: data.names[name]}), profile.shortName(name)),
  {title: data.names[name]});

/** @param {Child} label @param {string} detail @param {number} weight @param {number} whole */
function weightRow(label, detail, weight, whole) {
  return barred(element('li', '',
    element('div', '', label, detail ? Object.assign(element('small', '', detail), {title: detail}) : ''),
    element('span', '', share(weight, whole), detail ? element('small', '', amount(profile, weight)) : '')), weight, whole);
}

/** @param {Child} label @param {number} before @param {number} after */
const changeRow = (label, before, after) =>
  Object.assign(element('li', '', element('div', '', label), changeView(before, after)), {title: bothSides(before, after)});

/** @param {string} id @param {string} title @param {HTMLElement[]} rows */
const section = (id, title, rows) =>
  rows.length > 0 ? [element('h3', '', title), Object.assign(element('ol', '', ...rows), {id})] : [];

const howMethodsCount = () =>
  element('p', '', element('small', '', 'A method counts with the code of libraries, the JDK and the JVM that it calls.'));

/** The greatest of the application's methods, and of the others. @param {Float64Array} values */
const ownAndOthers = values =>
  [true, false].map(own => greatest(values.map((value, name) => profile.isOwn(name) === own ? value : 0), ROWS));

/** The methods to blame, each with its commonest line and what it called there. @param {Selection} selection */
function hottestView(selection) {
  const weights = sumOwn(selection);
  const unusual = selection.range.partial ? greatest(excessOf(selection, weights), 3) : [];
  const [own, others] = ownAndOthers(weights);
  const callOf = commonestCalls(selection, [...unusual, ...own, ...others]);
  /** @param {number} name */
  const row = name => {
    const {frame, callee} = callOf(name);
    const detail = present([profile.placeOf(frame) || profile.libraryOf(frame), callee >= 0 && profile.shortName(callee)]);
    return weightRow(functionLink(name), detail.join(' → ') || ' ', weights[name], selection.total);
  };
  const options = sliceOptions(selection);
  return [
    ...section('unusual', 'Stands out in this range', unusual.map(row)),
    ...own.length === 0 ? section('hottest', 'Hottest methods', others.map(row)) : [
      ...section('hottest', 'Hottest in your code', own.map(row)),
      ...section('others', 'In stacks without your code', others.slice(0, OTHER_ROWS).map(row)),
    ],
    howMethodsCount(),
    ...options ? [element('h3', '', 'The same samples in any format'), element('code', '', options)] : [],
  ];
}

/** @param {Selection} selection */
function changesView(selection) {
  const [before, after] = [selection.before, selection.after].map(side => sumOwn(selection, side));
  /** @param {number} name */
  const counts = name => !isNoise(profile, before[name], after[name]) && profile.kindOf(profile.frameOfFunction[name]) !== 'gap';
  /** @param {number} sign */
  const rows = sign => {
    const [own, others] = ownAndOthers(after.map((value, name) => counts(name) ? sign * (value - before[name]) : 0));
    return [...own, ...others.slice(0, Math.max(OTHER_ROWS, ROWS - own.length))]
      .map(name => changeRow(functionLink(name), before[name], after[name]));
  };
  const parts = [...section('grew', 'Grew', rows(1)), ...section('shrank', 'Shrank', rows(-1))];
  return parts.length > 0 ? [...parts, howMethodsCount()] : [element('h3', '', 'No method changed by more than sampling noise')];
}

/** @param {Selection} selection @param {number} name */
function functionView(selection, name) {
  const all = neighbours(selection, name);
  const [before, after] = data.diff ? [selection.before, selection.after].map(side => neighbours(selection, name, side)) : [];
  /** @template Key @param {string} id @param {string} title @param {(side: typeof all) => Map<Key, number>} of @param {(key: Key) => Child} label */
  const list = (id, title, of, label) =>
    section(id, of(all).size > ROWS ? `${title} (${ROWS} of ${of(all).size})` : title, heaviest(of(all), ROWS).map(([key, weight]) =>
      data.diff ? changeRow(label(key), of(before).get(key) ?? 0, of(after).get(key) ?? 0) : weightRow(label(key), '', weight, all.total)));
  /** @param {string} label @param {number} part */
  const weight = (label, part) => element('p', '', `${label} ${amount(profile, part)}, ${share(part, selection.total)}`);
  const frame = profile.frameOfFunction[name];
  const about = profile.kindOf(frame) === 'subject' ? [data.subject] : [profile.fileOf(frame), profile.sourceOf(frame)];
  return [
    button('plain close', () => change({fn: ''}), 'Close'),
    element('h2', '', data.names[name]),
    element('p', 'faint', present(about).join(' · ')),
    ...data.diff
      ? [element('p', '', changeView(before.total, after.total), `: ${bothSides(before.total, after.total)}`)]
      : [weight('Total', all.total), weight('Self', all.self)],
    ...list('lines', 'Hottest lines', side => side.lines, place => place),
    ...list('callers', 'Called by', side => side.callers, functionLink),
    ...list('callees', 'Calls', side => side.callees, functionLink),
  ];
}

export const showPanel = remembered((/** @type {Selection} */ selection, /** @type {string} */ functionName) => {
  const name = functionName ? data.names.indexOf(functionName) : -1;
  const overview = data.diff ? changesView : hottestView;
  byId('panel').replaceChildren(...name >= 0 && profile.frameOfFunction[name] < profile.frames.firstThread
    ? functionView(selection, name) : overview(selection));
});
