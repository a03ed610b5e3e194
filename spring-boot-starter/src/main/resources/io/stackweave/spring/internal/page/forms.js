// Starting a profile, and opening a part of continuous mode's history.

import {awaitProfile} from './awaited.js';
import {find, setChoices, setText, valueOf} from './dom.js';
import {BASE, call, capture} from './endpoint.js';
import {captureUrl, withOwnCode} from './own-code.js';

/** @import {Act, State} from './endpoint.js' */

/** @type {Record<string, string>} */
const EVENT_LABELS = {
  cpu: 'CPU time',
  wall: 'wall time, waits included',
  alloc: 'what allocates on the heap',
  live: 'what stays on the heap',
  lock: 'waits for locks',
  'native-alloc': 'what allocates native memory',
  'native-live': 'native memory that is not freed',
  'thread-live': 'threads that stay alive',
  'fd-live': 'files and sockets that stay open',
  'page-faults': 'page faults',
  'context-switches': 'context switches',
  cycles: 'cycles (hardware counter)',
  instructions: 'instructions (hardware counter)',
  'cache-misses': 'cache misses (hardware counter)',
  'branch-misses': 'branch misses (hardware counter)',
};

/** @param {string[]} events */
const eventChoices = events => events.map(event => [event, EVENT_LABELS[event] ?? event]);

/** @param {State} state */
export function showForms(state) {
  find('#threads').setAttribute('href', `${BASE}/threaddump?format=${encodeURIComponent(withOwnCode('html'))}`);
  setChoices(find('#event'), eventChoices(state.events.filter(event => !find(`#profile-${event}`))));
  showDependents();
  setChoices(find('#history-event'), eventChoices(state.historyEvents));
  find('#range').hidden = !state.continuous;
  find('#no-history').hidden = state.continuous;
}

/** What depends on the chosen event and duration. */
function showDependents() {
  find('#collecting').hidden = valueOf('#event') !== 'live';
  find('#memory').setAttribute('href', `${BASE}/memory`);
  find('#memory-growth').setAttribute('href', `${BASE}/memory?duration=${valueOf('#duration')}`);
  setText(find('#memory-growth'), `Show which part of it grows in ${valueOf('#duration')}`);
}

async function diagnose() {
  const offer = find('#diagnosing').textContent;
  find('#diagnose').toggleAttribute('disabled', true);
  setText(find('#diagnosing'), 'Looking at the JVM…');
  try {
    await call('POST', '/diagnose', {});
    location.href = `${BASE}/diagnose?format=html`;
  } finally {
    find('#diagnose').toggleAttribute('disabled', false);
    setText(find('#diagnosing'), offer);
  }
}

/** @param {Act} act */
export function tieForms(act) {
  find('#diagnosis').onsubmit = submit => {
    submit.preventDefault();
    act(diagnose);
  };
  find('#start').onchange = showDependents;
  find('#start').onsubmit = submit => {
    submit.preventDefault();
    const event = submit.submitter?.getAttribute('value') || valueOf('#event');
    const kernel = String(find('#kernel').matches(':checked'));
    const gc = String(event === 'live' && find('#gc').matches(':checked'));
    act(async () => awaitProfile(await capture('', {event, duration: valueOf('#duration'), kernel, gc})));
  };
  find('#history').onsubmit = submit => {
    submit.preventDefault();
    act(async () => {
      const {run, id} =
        await capture('/recent', {event: valueOf('#history-event'), duration: valueOf('#history-from'), until: valueOf('#history-to')});
      location.href = captureUrl(run, id, 'html');
    });
  };
}
