// The profiles that this tab has started, and will open when done. They outlive a reload.
const AWAITED = `stackweave-awaited ${BASE}`;
const awaited = () => JSON.parse(sessionStorage.getItem(AWAITED)) ?? [];
const setAwaited = profiles => sessionStorage.setItem(AWAITED, JSON.stringify(profiles));

function awaitProfile(run, id) {
  setAwaited([...awaited(), {run, id}]);
}

function openAwaited(expected, state) {
  for (const {run, id} of expected) {
    const capture = run === state.run ? state.captures.find(each => each.id === id) : undefined;
    if (capture?.state === 'running') continue;
    if (capture?.state === 'finished') {
      // All are forgotten, or going Back would jump to the next.
      setAwaited([]);
      location.href = captureUrl(run, id, 'html');
      return;
    }
    setAwaited(awaited().filter(other => other.run !== run || other.id !== id));
    showError(`That profile was lost: ${
      run !== state.run ? 'the application was restarted before it was done. Take another.'
      : capture?.failure || 'newer captures took its place. Take another.'}`);
  }
}
