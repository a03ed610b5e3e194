// The list of captures. A row is made once and then updated, so that focus, selection and clicks survive.
const rows = new Map();

/** By row. The application does not remember an export that it refused at once. */
const exportAnswers = new WeakMap();

function showCaptures(state) {
  const list = find('#captures');
  const wanted = new Map(state.captures.map(capture => [`${state.run} ${capture.id}`, capture]));
  for (const [key, row] of rows) {
    if (!wanted.has(key)) {
      row.remove();
      rows.delete(key);
    }
  }
  let next = list.firstElementChild;
  for (const [key, capture] of wanted) {
    if (rows.has(key)) {
      next = rows.get(key).nextElementSibling;
    } else {
      rows.set(key, list.insertBefore(newRow(state, capture), next));
    }
    updateRow(rows.get(key), capture, state.exports[capture.id] ?? exportAnswers.get(rows.get(key)));
  }
  find('#none').hidden = wanted.size > 0;
  const dropped = Math.max(0, ...state.captures.map(capture => capture.id)) - wanted.size;
  setMessage(find('#dropped'), dropped === 0 ? '' : `${dropped} older ${dropped === 1 ? 'capture is' : 'captures are'} `
    + 'no longer kept. Thread dumps make room first, and then the oldest profiles. Download what you want to keep.');
}

function newRow({run, formats}, {id, event}) {
  const row = find('#capture').content.firstElementChild.cloneNode(true);
  row.id = `capture-${id}`;
  find('.title', row).textContent = `${id}. ${event === 'snapshot' ? 'thread dump' : event}`;
  find('.open', row).textContent = event === 'snapshot' ? 'Threads' : 'Flame graph';
  find('.open', row).href = captureUrl(run, id, 'html');
  Object.assign(find('.holders', row), {hidden: event !== 'lock', href: captureUrl(run, id, 'html holders')});
  find('.text', row).href = captureUrl(run, id, 'text');
  find('.stop', row).onclick = () => act(() => call('DELETE', capturePath(run, id)));
  find('.export', row).onclick = () => act(async () => exportAnswers.set(row, await call('POST', `/captures/${id}/export`, {run})));
  for (const [format, extension] of Object.entries(formats)) {
    find('.downloads', row).append(Object.assign(document.createElement('a'), {
      textContent: format,
      href: captureUrl(run, id, format),
      download: `stackweave-${event}-${id}.${extension}`,
    }));
  }
  return row;
}

function updateRow(row, capture, exported) {
  setText(find('time', row), dateAndTime(capture.start));
  setText(find('.size', row), capture.summary);
  setText(find('.reason', row), capture.reason);
  setText(find('.outcome', row), capture.failure ? `It failed: ${capture.failure}` : exported?.export ?? '');
  find('.outcome', row).classList.toggle('bad', Boolean(capture.failure || exported && exported.cause !== 'none'));
  find('progress', row).value = capture.percentDone;
  find('.running', row).hidden = capture.state !== 'running';
  find('.finished', row).hidden = capture.state !== 'finished';
}
