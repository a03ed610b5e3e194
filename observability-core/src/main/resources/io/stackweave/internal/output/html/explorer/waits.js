// The tables of a wall profile's queues, longest waits and slowest traces. They are of the whole
// capture, whatever is selected.

import {change} from '../address.js';
import {button, byId, element, setAria} from '../dom.js';
import {pageData} from '../header.js';

/** What WaitTable.java wrote. @typedef {{time: string, text: string, method: string, details: string[]}} WaitRow */

/** @param {WaitRow} row */
function waitView({time, text, method, details}) {
  const name = method ? button('plain', () => change({q: method}), text) : text;
  return element('li', '', element('b', '', time), ' ', element('div', '', name, ...details.map(line => element('div', 'hint', line))));
}

export function showWaits() {
  /** @type {{title: string, rows: WaitRow[]}[]} */
  const tables = pageData.waits ?? [];
  const [toggle, body] = [byId('fold-waits'), byId('wait-tables')];
  byId('waits').hidden = tables.length === 0;
  byId('wait-lead').textContent = tables.slice(0, 2).map(({rows: [first]}) => `${first.time} ${first.text}`).join(' · ');
  body.append(...tables.map(({title, rows}) => element('div', '', element('h2', '', title), element('ol', '', ...rows.map(waitView)))));
  toggle.addEventListener('click', () => {
    body.hidden = !body.hidden;
    byId('wait-lead').hidden = !body.hidden;
    setAria(toggle, 'expanded', !body.hidden);
  });
}
