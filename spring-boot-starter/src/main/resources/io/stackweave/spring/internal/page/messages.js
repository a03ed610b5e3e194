// The two banners: why an action failed, and that the application has stopped answering.
let answeredAt = Date.now();

/** The running captures that a "busy" error was about. It is cleared once they have changed. */
let busyWith = null;

const runningIds = state => state.captures.filter(each => each.state === 'running').map(each => each.id).join();

function showError(text) {
  busyWith = null;
  setMessage(find('#error'), text);
}

function showFailure(error, state) {
  showError(error instanceof Refusal ? error.message : 'The application did not answer that request. It may still carry it out.');
  if (error.status === 409 && runningIds(state)) busyWith = runningIds(state);
}

function showAnswering(state) {
  answeredAt = Date.now();
  if (busyWith !== null && busyWith !== runningIds(state)) showError('');
  setStale(false);
  setMessage(find('#silence'), '');
  setText(find('#health'), state.available ? 'Ready' : 'Stackweave is off. The status below says why.');
}

function showSilence(error) {
  setStale(true);
  setText(find('#health'), `Not answering since ${dateAndTime(answeredAt)}`);
  const advice = error instanceof Refusal ? error.message
    : 'The application may have ended or be frozen. If it still runs, this shows what holds it up: '
      + 'java -jar stackweave-agent.jar dump PID --outside';
  setMessage(find('#silence'), `What follows is from before that time. ${advice}`);
}

/** Buttons stay enabled, since disabling one would take the focus from it. */
function setStale(stale) {
  document.body.classList.toggle('stale', stale);
  for (const progress of document.querySelectorAll('progress')) progress.hidden = stale;
}
