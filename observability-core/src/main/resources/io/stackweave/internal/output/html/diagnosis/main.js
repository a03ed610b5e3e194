// The findings, each with links to the captures that show it.

import {byId, element, joined} from '../dom.js';
import {pageData} from '../header.js';

/**
 * @typedef {{page: number, view: Record<string, string>}} Link
 * @typedef {{kind: string, severity: string, summary: string, evidence: string[], next: string, links: Link[]}} Finding
 */

/** @type {{headline: string, findings: Finding[], fine: string[], notLookedAt: string[], titles: string[], pages: string[]}} */
const diagnosis = pageData;

const addresses = diagnosis.pages.map(page => URL.createObjectURL(new Blob([page], {type: 'text/html;charset=utf-8'})));

/** The address of a carried page lasts only while this one is open, so it gets a tab of its own. @param {Link} link */
const linkTo = ({page, view}) =>
  Object.assign(element('a', '', diagnosis.titles[page]), {href: `${addresses[page]}#${new URLSearchParams(view)}`, target: '_blank'});

/** @param {Finding} finding */
function card({kind, severity, summary, evidence, next, links}) {
  const made = element('li', `finding ${severity}`,
    element('div', 'kind', `${severity} · ${kind}`),
    element('h2', '', summary),
    element('ul', '', ...evidence.map(sentence => element('li', '', sentence))));
  if (next) made.append(element('p', '', 'Next: ', next.startsWith('stackweave ') ? element('code', '', next) : next));
  if (links.length > 0) made.append(element('p', '', 'Evidence: ', ...joined(links.map(linkTo), ' · ')));
  return made;
}

/** @param {string} id @param {(Node | string)[]} items */
function showList(id, items) {
  byId(id).append(...items.map(item => element('li', '', item)));
  byId(id).parentElement?.toggleAttribute('hidden', items.length === 0);
}

Object.assign(byId('headline'), {textContent: diagnosis.headline, hidden: !diagnosis.headline});
byId('findings').append(...diagnosis.findings.map(card));
showList('fine', diagnosis.fine);
showList('missing', diagnosis.notLookedAt);
showList('captures', diagnosis.titles.map((_, page) => linkTo({page, view: {}})));
document.body.dataset.ready = 'true';
