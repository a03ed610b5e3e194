// Ties the filters to the view, and draws the page from it.

import {change, follow, tieField, view} from '../address.js';
import {button, byId, element, field, setAria, swatch} from '../dom.js';
import {listIn, toggled} from '../lists.js';
import {MALFORMED, matcher} from '../matcher.js';
import {count, digits} from '../words.js';
import {applyFilters} from './filter.js';
import {showFindings} from './findings.js';
import {showCards} from './list.js';
import {dump} from './loaded.js';
import {STATES, headCount} from './model.js';

/** @import {Group} from './model.js' */

/** A new filter leads to its first result. */
const NO_TARGET = {at: '', card: ''};

const fillFields = ['name', 'frame'].map(name => tieField(name, name, NO_TARGET));

const choices = STATES.filter(state => dump.groups.some(group => group.state === state)).map(state => {
  const number = element('span', 'faint');
  const choice = button('', () => change({state: toggled(listIn(view.state), state).join(','), ...NO_TARGET}),
    swatch(state), `${state.toLowerCase().replace('_', ' ')} `, number);
  byId('states').append(Object.assign(choice, {value: state}));
  return {state, choice, number};
});

/** @param {Group[]} groups */
const threadsIn = groups => new Set(groups.flatMap(group => group.shown));

/** @param {boolean} changed */
function showThreads(changed) {
  const states = listIn(view.state);
  fillFields.forEach(fill => fill());
  for (const name of ['name', 'frame']) setAria(byId(name), 'invalid', !matcher(view[name]));
  setAria(byId('fold'), 'pressed', view.fold !== '');
  const marked = applyFilters(dump, view.name, view.frame);
  for (const {state, choice, number} of choices) {
    setAria(choice, 'pressed', states.includes(state));
    number.textContent = digits(headCount([...threadsIn(dump.groups.filter(group => group.state === state))]));
  }
  dump.groups.filter(group => states.length > 0 && !states.includes(group.state)).forEach(group => group.shown = []);
  const listed = dump.groups.filter(group => group.shown.length > 0);
  const shown = threadsIn(listed);
  field('shown').value = marked ? `${count(headCount([...shown]), 'thread')}, ${count(listed.length, 'stack')}` : MALFORMED;
  byId('empty').hidden = listed.length > 0;
  byId('empty').className = marked ? '' : 'alarm';
  byId('empty').textContent = marked ? 'No thread matches.'
    : `${MALFORMED}: ${matcher(view.name) ? view.frame : view.name}. Mend it, or leave out the slashes to look for plain text.`;
  showFindings(shown);
  showCards(listed, marked ?? new Set(), changed);
}

byId('fold').addEventListener('click', () => change({fold: view.fold ? '' : '1', ...NO_TARGET}));
follow(showThreads);
