// The page's data, and the header that both pages have.

import {byId, element, expandsOnClick, find, isInField, joined} from './dom.js';
import {count} from './words.js';

/** What Page.java wrote. Each page knows its own members. */
export const pageData = JSON.parse(byId('data').textContent);

/** @type {{facts: string[], remarks: string[], filtered: boolean}} */
const {facts, remarks, filtered} = pageData;

/** Spring Boot's actuator serves the page under its list of captures. */
function linkToActuator() {
  const list = location.protocol.startsWith('http') && /^(.*)\/(captures\/\d+|threaddump|diagnose)$/.exec(location.pathname);
  if (!list) return;
  Object.assign(byId('all-captures'), {href: `${location.origin}${list[1]}`, hidden: false});
  // A reload of /threaddump would take another dump.
  const kept = document.querySelector('link[rel=canonical]');
  if (kept instanceof HTMLLinkElement) history.replaceState(null, '', kept.href + location.hash);
}

byId('facts').append(...joined(facts.map(text => element('li', '', text)), ' · '));
byId('remarks').append(...remarks.map(text => element('li', '', text)));
byId('filtered').hidden = !filtered;
if (remarks.length > 0) byId('about').append(' ', element('span', 'notes', `· ${count(remarks.length, 'note')}`));
expandsOnClick(byId('about'));
byId('filtered').addEventListener('click', () => byId('about').click());
linkToActuator();

addEventListener('keydown', event => {
  if (event.key === '/' && !isInField(event)) {
    event.preventDefault();
    /** @type {HTMLInputElement} */ (find('input[type=search]')).select();
  }
});
