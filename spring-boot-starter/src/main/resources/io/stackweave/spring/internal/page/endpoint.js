// Requests to the application. Each has a deadline, since a frozen JVM still accepts connections.

import {whyRefused} from './words.js';

/**
 * @typedef {object} Capture
 * @property {number} id
 * @property {string} event
 * @property {string} state running, finished or failed
 * @property {number} percentDone
 * @property {string} start
 * @property {string} summary
 * @property {string} reason
 * @property {string} failure
 *
 * @typedef {{export: string, cause: string}} Export
 *
 * @typedef {object} State What Overview.java wrote.
 * @property {boolean} available
 * @property {string} status
 * @property {boolean} continuous
 * @property {Capture[]} captures
 * @property {string} service
 * @property {string} run
 * @property {Record<number, Export>} exports
 * @property {string[]} events
 * @property {string[]} historyEvents
 * @property {Record<string, string>} formats
 *
 * @typedef {(request: () => Promise<unknown>) => Promise<void>} Act Does what a control asks for, and tells how it went.
 */

export const BASE = location.pathname.replace(/\/$/, '');
const READ_DEADLINE_MS = 4000;
const ACTION_DEADLINE_MS = 60000;

/** Spring Security's token against forged requests, as a header, if the application wants one. */
let csrf = {};

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Throws a Refusal if the application says no, and another error if it says nothing.
 * @param {string} method @param {string} path @param {object} [body]
 */
export async function call(method, path, body) {
  const response = await fetch(BASE + path, {
    method,
    headers: {Accept: 'application/json', 'Content-Type': 'application/json', 'Stackweave-Page': '1', ...csrf},
    body: body && JSON.stringify(body),
    // A session that has ended leads to a login page, which is no answer.
    redirect: 'manual',
    signal: AbortSignal.timeout(method === 'GET' && !path ? READ_DEADLINE_MS : ACTION_DEADLINE_MS),
  });
  const csrfHeader = response.headers.get('Stackweave-Csrf-Header');
  if (csrfHeader) csrf = {[csrfHeader]: response.headers.get('Stackweave-Csrf-Token')};
  if (response.ok) return response.json();
  throw new Refusal(response.status, whyRefused(method, response.status, await response.json().catch(() => ({}))));
}

/** @returns {Promise<State>} */
export const readState = () => call('GET', '');

/**
 * Makes a capture. Its run is asked for afterwards, since the application may have been restarted
 * since the last read.
 * @param {string} path @param {object} body
 * @returns {Promise<{run: string, id: number}>}
 */
export async function capture(path, body) {
  const {id} = await call('POST', path, body);
  return {id, run: (await readState()).run};
}

/** Ids start again with every run of the application, so a link names the run too. @param {string} run @param {number} id @param {string} [format] */
export const capturePath = (run, id, format) => `/captures/${id}?run=${run}${format ? `&format=${encodeURIComponent(format)}` : ''}`;
