// The list of captures. A row is made once and then updated, so that focus, selection and clicks survive.

import {anchor, find, setMessage, setText} from './dom.js';
import {call, capturePath} from './endpoint.js';
import {captureUrl} from './own-code.js';
import {dateAndTime, figuresOf, fileName, titleOf} from './words.js';

/** @import {Act, Capture, Export, State} from './endpoint.js' */

/** @type {Map<string, HTMLElement>} */
const rows = new Map();

/** By row. The application does not remember an export that it refused at once. @type {WeakMap<HTMLElement, Export>} */
const exportAnswers = new WeakMap();

/** @param {State} state @param {Act} act */
export function showCaptures(state, act) {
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
    const row = rows.get(key) ?? list.insertBefore(newRow(state, capture, act), next);
    rows.set(key, row);
    next = row.nextElementSibling;
    updateRow(row, state, capture);
  }
  find('#none').hidden = wanted.size > 0;
  const dropped = Math.max(0, ...state.captures.map(capture => capture.id)) - wanted.size;
  setMessage(find('#dropped'), dropped === 0 ? '' : `${dropped} older ${dropped === 1 ? 'capture is' : 'captures are'} `
    + 'no longer kept. Thread dumps make room first, and then the oldest profiles. Download what you want to keep.');
}

/**
 * A browser says nothing of a download that is refused, so the page asks first.
 * @param {string} run @param {number} id @param {string} format @param {Act} act
 */
function downloadLink(run, id, format, act) {
  const link = anchor({textContent: format});
  link.dataset.format = format;
  link.onclick = click => {
    click.preventDefault();
    act(async () => {
      await call('GET', `${capturePath(run, id, format)}&check=true`);
      anchor({href: link.href, download: link.download}).click();
    });
  };
  return link;
}

/** @param {State} state @param {Capture} capture @param {Act} act */
function newRow({run, formats}, capture, act) {
  const {id, event} = capture;
  const row = /** @type {HTMLElement} */ (find('li', /** @type {HTMLTemplateElement} */ (find('#capture')).content).cloneNode(true));
  row.id = `capture-${id}`;
  find('.title', row).textContent = titleOf(capture);
  find('.open', row).textContent = event === 'snapshot' ? 'Threads' : 'Flame graph';
  find('.holders', row).hidden = event !== 'lock';
  find('.stop', row).onclick = () => act(() => call('DELETE', capturePath(run, id)));
  find('.export', row).onclick = () => act(async () => exportAnswers.set(row, await call('POST', `/captures/${id}/export`, {run})));
  find('.downloads', row).append(...Object.keys(formats).map(format => downloadLink(run, id, format, act)));
  return row;
}

/** @param {HTMLElement} row @param {State} state @param {Capture} capture */
function updateRow(row, {run, service, formats, exports}, capture) {
  const exported = exports[capture.id] ?? exportAnswers.get(row);
  setText(find('time', row), `${capture.event === 'snapshot' ? 'at' : 'from'} ${dateAndTime(capture.start)}`);
  setText(find('.size', row), figuresOf(capture));
  setText(find('.reason', row), capture.reason && `Reason: ${capture.reason}`);
  setText(find('.outcome', row), capture.failure ? `It failed: ${capture.failure}` : exported?.export ?? '');
  find('.outcome', row).classList.toggle('bad', Boolean(capture.failure || exported && exported.cause !== 'none'));
  Object.assign(find('progress', row), {value: capture.percentDone});
  find('.running', row).hidden = capture.state !== 'running';
  find('.finished', row).hidden = capture.state !== 'finished';
  row.querySelectorAll('a').forEach(link => link.href = captureUrl(run, capture.id, link.dataset.format ?? ''));
  // A capture of the history learns its start when it is done.
  find('.downloads', row).querySelectorAll('a').forEach(link => link.download = fileName(service, capture, formats[link.text]));
}
