// What the page says of a capture.

/** @import {Capture} from './endpoint.js' */

/** @param {string | number} time */
export const dateAndTime = time => new Date(time).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'medium'});

/** @param {Capture} capture */
export const titleOf = ({id, event}) => `${id}. ${event === 'snapshot' ? 'thread dump' : event}`;

/** What the amounts are that have only a unit. @type {Record<string, string>} */
const AMOUNTS = {
  alloc: 'allocated',
  'native-alloc': 'allocated',
  live: 'still in use',
  'native-live': 'not freed',
  'thread-live': 'still alive',
  'fd-live': 'still open',
  lock: 'of waiting',
};

/** The application's summary, such as `10.0 s, 12 MB, 1 MB lost`, with a word for each figure. @param {Capture} capture */
export function figuresOf({event, state, summary}) {
  if (event === 'snapshot' || event === 'retained') return summary;
  const [length, amount, ...lost] = summary.split(', ');
  return [state === 'running' ? `Done ${length}` : `Covers ${length}`, `${amount} ${AMOUNTS[event] ?? ''}`.trim(), ...lost].join(', ');
}

/** Such as shop-cpu-3-20260131-120000.json, with the start in UTC. @param {string} service @param {Capture} capture @param {string} extension */
export function fileName(service, {event, id, start}, extension) {
  const time = start.replace(/[-:Z]/g, '').replace('T', '-');
  return `${service.replace(/[^\p{L}\p{N}._-]+/gu, '_') || 'stackweave'}-${event}-${id}-${time}.${extension}`;
}

/**
 * Our own refusals have an error and nothing else. Spring's have a status too.
 * @param {string} method @param {number} status @param {{error?: string, status?: number}} answer
 */
export function whyRefused(method, status, answer) {
  const ours = answer.error && !('status' in answer);
  if (status === 0 || status === 401) return 'You are not signed in any more. Reload the page to sign in.';
  if (status === 403) return "The application's security rules refused that (403). Reload the page, or ask for access to this endpoint.";
  if (status === 405 || (status === 404 && method !== 'GET' && !ours)) {
    return 'This endpoint is read-only. Set management.endpoint.stackweave.access=unrestricted to take and export profiles.';
  }
  return ours ? `${answer.error}` : `The application answered ${status}${answer.error ? ` (${answer.error})` : ''}.`;
}
