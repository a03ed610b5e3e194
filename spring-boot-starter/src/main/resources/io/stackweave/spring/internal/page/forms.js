// Starting a profile, and opening a part of continuous mode's history.
const EVENT_LABELS = {
  cpu: 'CPU time',
  wall: 'wall time, waits included',
  alloc: 'what allocates on the heap',
  live: 'what stays on the heap',
  lock: 'waits for locks',
  'native-alloc': 'what allocates native memory',
  'native-live': 'native memory that is not freed',
};
const eventChoices = events => events.map(event => [event, EVENT_LABELS[event] ?? event]);

function showForms(state) {
  setChoices(find('#event'), eventChoices(state.events.filter(event => !find(`#profile-${event}`))));
  setChoices(find('#history-event'), eventChoices(state.historyEvents));
  find('#range').hidden = !state.continuous;
  find('#no-history').hidden = state.continuous;
}

find('#threads').href = `${BASE}/threaddump`;

find('#start').onsubmit = submit => {
  submit.preventDefault();
  const event = submit.submitter.value || find('#event').value;
  act(async () => {
    const {id} = await call('POST', '', {event, duration: find('#duration').value});
    awaitProfile(state.run, id);
  });
};

find('#history').onsubmit = submit => {
  submit.preventDefault();
  act(async () => {
    const {id, slice} = await call('POST', '/recent', {
      event: find('#history-event').value,
      duration: find('#history-from').value,
      until: find('#history-to').value,
    });
    location.href = captureUrl(state.run, id, `html ${slice}`.trim());
  });
};
