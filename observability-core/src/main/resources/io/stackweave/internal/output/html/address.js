// The whole view is a few named texts after the address's #, so that Reload, Back and a pasted
// link restore it. Every control changes the view, and the page is drawn from the view alone.

import {field} from './dom.js';

/** @typedef {Record<string, string>} View */

const inAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

let values = inAddress();

/** @type {(changed: boolean) => void} */
let showView = () => {};

/** @type {unknown} */
let lastGesture = null;

/** A name that is absent reads as ''. @type {View} */
export const view = new Proxy({}, {get: (_, name) => Object.hasOwn(values, name) ? values[String(name)] : ''});

/** The address of the view with some changes. @param {View} changes */
export const addressWith = changes =>
  `#${new URLSearchParams(Object.entries({...values, ...changes}).filter(([, value]) => value !== ''))}`;

/** Shows changes without recording them, as in the middle of a drag. @param {View} changes */
export function preview(changes) {
  values = {...values, ...changes};
  showView(true);
}

/** Changes of one gesture, such as typing in a field, share one step of the history. @param {View} changes @param {unknown} gesture */
export function change(changes, gesture = null) {
  const hash = addressWith(changes);
  if (hash !== (location.hash || '#')) {
    const goesOn = gesture && gesture === lastGesture;
    if (!goesOn) dispatchEvent(new Event('viewleave'));
    history[goesOn ? 'replaceState' : 'pushState'](null, '', hash);
    lastGesture = gesture;
  }
  preview(changes);
}

/**
 * Ties a text field to a name of the view. Returns what puts the view's text into the field.
 * @param {string} id @param {string} name @param {View} alsoChange
 */
export function tieField(id, name, alsoChange = {}) {
  const input = field(id);
  input.addEventListener('input', () => change({[name]: input.value, ...alsoChange}, input));
  return () => {
    if (input.value !== view[name]) input.value = view[name];
  };
}

/**
 * Draws the page now, and whenever its view changes.
 * @param {(changed: boolean) => void} show is told whether a control made the change, and not the history
 */
export function follow(show) {
  showView = show;
  addEventListener('popstate', () => {
    values = inAddress();
    lastGesture = null;
    show(false);
  });
  show(false);
  document.body.dataset.ready = 'true';
}
