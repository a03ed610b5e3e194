// The packages that the reader has called the application's. The browser keeps them.

import {find, valueOf} from './dom.js';
import {BASE, capturePath} from './endpoint.js';

const KEY = `stackweave-app ${BASE}`;

/** A format, with the option that names those packages. @param {string} format */
export function withOwnCode(format) {
  const packages = valueOf('#app').replaceAll('"', '').trim();
  return packages ? `${format} app="${packages}"` : format;
}

/** @param {string} run @param {number} id @param {string} format */
export const captureUrl = (run, id, format) => BASE + capturePath(run, id, withOwnCode(format));

/** @param {() => void} changed */
export function tieOwnCode(changed) {
  Object.assign(find('#app'), {value: localStorage.getItem(KEY) ?? ''}).oninput = () => {
    localStorage.setItem(KEY, valueOf('#app'));
    changed();
  };
}
