// Reads the application's state every second. Reads take turns, so that an old answer never replaces a newer one.

import {awaited, openAwaited} from './awaited.js';
import {showCaptures} from './captures.js';
import {find, setText} from './dom.js';
import {readState} from './endpoint.js';
import {showForms, tieForms} from './forms.js';
import {showAnswering, showError, showFailure, showSilence} from './messages.js';
import {tieOwnCode} from './own-code.js';

/** @import {Act, State} from './endpoint.js' */

const POLL_MS = 1000;

/** The application's last answer. @type {State | null} */
let state = null;
let turn = Promise.resolve();

const refresh = () => turn = turn.then(read).catch(reportError);

async function read() {
  // A profile that is started while this request is under way is missing from its answer.
  const expected = awaited();
  try {
    state = await readState();
  } catch (error) {
    showSilence(error);
    return;
  }
  showAnswering(state);
  showLinks();
  setText(find('#service'), state.service);
  setText(find('#status'), state.status);
  openAwaited(expected, state);
}

function showLinks() {
  if (!state) return;
  showForms(state);
  showCaptures(state, act);
}

/** @type {Act} */
async function act(request) {
  showError('');
  const failure = await request().then(() => null, error => error);
  await refresh();
  if (failure) showFailure(failure, state);
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MS);
}

tieForms(act);
tieOwnCode(showLinks);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
poll();
