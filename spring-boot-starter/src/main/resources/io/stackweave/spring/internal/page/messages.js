// The two banners: why an action failed, and that the application has stopped answering.

import {find, setMessage, setText} from './dom.js';
import {Refusal} from './endpoint.js';
import {dateAndTime} from './words.js';

/** @import {State} from './endpoint.js' */

let answeredAt = Date.now();

/** Whether the tab has been hidden since then. It asks nothing while it is. */
let lookedAway = false;

/** Says whether the error that is shown no longer holds. @type {(state: State) => boolean} */
let isOver = () => false;

/** @param {State} state */
const runningIds = state => state.captures.filter(each => each.state === 'running').map(each => each.id).join();

const isStale = () => document.body.classList.contains('stale');

/** @param {string} text @param {typeof isOver} until */
export function showError(text, until = () => false) {
  isOver = until;
  setMessage(find('#error'), text);
  find('#dismiss').hidden = !text;
}

/** @param {unknown} error @param {State | null} then the last answer */
export function showFailure(error, then) {
  const silent = isStale();
  const busy = error instanceof Refusal && error.status === 409 && then && runningIds(then);
  showError(error instanceof Refusal ? error.message : 'The application did not answer that request. It may still carry it out.',
    now => silent || isStale() || now.run !== then?.run || Boolean(busy && busy !== runningIds(now)));
}

/** @param {State} state */
export function showAnswering(state) {
  answeredAt = Date.now();
  lookedAway = document.hidden;
  if (isOver(state)) showError('');
  setStale(false);
  setMessage(find('#silence'), '');
  setText(find('#health'), state.available ? 'Ready' : 'Stackweave is off. The status below says why.');
}

/** @param {unknown} error */
export function showSilence(error) {
  setStale(true);
  setText(find('#health'), lookedAway
    ? `Not answering. It last answered at ${dateAndTime(answeredAt)}, before this tab was hidden`
    : `Not answering since ${dateAndTime(answeredAt)}`);
  const advice = error instanceof Refusal ? error.message
    : 'The application may have ended or be frozen. If it still runs, this shows what holds it up: '
      + 'java -jar stackweave-agent.jar dump PID --outside';
  setMessage(find('#silence'), `What follows is from before that time. ${advice}`);
}

/** Buttons stay enabled, since disabling one would take the focus from it. @param {boolean} stale */
function setStale(stale) {
  document.body.classList.toggle('stale', stale);
  for (const progress of document.querySelectorAll('progress')) progress.hidden = stale;
}

find('#dismiss').onclick = () => showError('');
document.addEventListener('visibilitychange', () => lookedAway ||= document.hidden && !isStale());
