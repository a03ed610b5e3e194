// The profiles that this tab has started and not yet opened. They outlive a reload.

import {anchor, find} from './dom.js';
import {BASE} from './endpoint.js';
import {showError} from './messages.js';
import {captureUrl} from './own-code.js';

/** @import {State} from './endpoint.js' */

/** @typedef {{run: string, id: number, offered?: boolean}} Awaited */

const KEY = `stackweave-awaited ${BASE}`;

/** @returns {Awaited[]} */
export const awaited = () => JSON.parse(sessionStorage.getItem(KEY) ?? '[]');

/** @param {Awaited[]} profiles */
const setAwaited = profiles => sessionStorage.setItem(KEY, JSON.stringify(profiles));

/** @param {Awaited} profile */
const others = ({run, id}) => awaited().filter(other => other.run !== run || other.id !== id);

/** @param {Awaited} profile */
export const awaitProfile = profile => setAwaited([...awaited(), profile]);

/** @param {Awaited} profile @param {string} event */
function offer(profile, event) {
  const id = `done-${profile.run}-${profile.id}`;
  if (document.getElementById(id)) return id;
  const link = anchor({id, textContent: `Open ${profile.id}. ${event}`, href: captureUrl(profile.run, profile.id, 'html')});
  link.onclick = link.onauxclick = () => setAwaited(others(profile));
  find('#done').append(link);
  return id;
}

/**
 * A lone profile opens when it is done. Of several, each is offered, since to open one would leave
 * the others behind.
 * @param {Awaited[]} expected @param {State} state
 */
export function openAwaited(expected, state) {
  const offers = new Set();
  for (const profile of expected) {
    const {run, id, offered} = profile;
    const capture = run === state.run ? state.captures.find(each => each.id === id) : undefined;
    if (capture?.state === 'running') continue;
    const rest = others(profile);
    if (rest.length === awaited().length) continue;
    if (capture?.state !== 'finished') {
      setAwaited(rest);
      if (!offered) {
        showError(`That profile was lost: ${
          run !== state.run ? 'the application was restarted before it was done. Take another.'
          : capture?.failure || 'newer captures took its place. Take another.'}`);
      }
    } else if (rest.length === 0 && !offered) {
      setAwaited([]);
      location.href = captureUrl(run, id, 'html');
    } else {
      setAwaited([...rest, {run, id, offered: true}]);
      offers.add(offer(profile, capture.event));
    }
  }
  find('#done').querySelectorAll('a').forEach(link => offers.has(link.id) || link.remove());
  find('#done').hidden = offers.size === 0;
}
