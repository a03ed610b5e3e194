// Reads the application's state every second. Reads take turns, so that an old answer never replaces a newer one.
const POLL_MS = 1000;
let turn = Promise.resolve();

const refresh = () => turn = turn.then(read).catch(reportError);

async function read() {
  // A profile that is started while this request is under way is missing from its answer.
  const expected = awaited();
  try {
    state = await call('GET', '');
  } catch (error) {
    showSilence(error);
    return;
  }
  showAnswering(state);
  showForms(state);
  showCaptures(state);
  setText(find('#status'), state.status);
  openAwaited(expected, state);
}

async function act(request) {
  showError('');
  const failure = await request().then(() => null, error => error);
  await refresh();
  if (failure) showFailure(failure, state);
}

(async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MS);
})();
