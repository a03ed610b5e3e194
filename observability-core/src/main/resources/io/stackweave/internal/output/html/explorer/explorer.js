
// Ties the controls to the view, and draws the page from it.

const LISTS = ['functions', 'libraries', 'packages'];
const SELECTING = ['from', 'to', 'thread', 'idle', 'holders', 'threads', 'plumbing', 'width'];

const selectionFor = remembered(select);
const foundFor = remembered(search);
const treeFor = remembered((selection, inverted) => new CallTree(selection, inverted));

function tieBox(id, name, byDefault, alsoChange = {}) {
  byId(id).addEventListener('change', ({target}) =>
    change({[name]: target.checked === Boolean(byDefault) ? '' : `${Number(target.checked)}`, ...alsoChange}));
  return () => byId(id).checked = option(name, byDefault);
}

const fillControls = [
  tieField('search', 'q'),
  tieField('from', 'from'),
  tieField('to', 'to'),
  tieField('thread', 'thread'),
  tieBox('idle', 'idle'),
  tieBox('holders', 'holders', data.holders, {zoom: ''}),
  tieBox('by-thread', 'threads', data.byThread, {zoom: ''}),
  tieBox('plumbing', 'plumbing', false, {zoom: ''}),
  () => byId('width').value = view.width,
];

function showSlice({range, total, idle, chosen}) {
  const narrowed = range.partial || view.thread.trim() !== '';
  const fault = range.fault ?? (chosen.includes(1) || !narrowed ? '' : 'No thread has such a name or id');
  const length = range.partial ? ` in ${time((range.to - range.from) * data.clockNanos)}` : '';
  byId('selected').value = fault || (narrowed ? `${fullAmount(total)}${length}` : data.timed ? 'Drag to select a range' : '');
  byId('selected').className = fault ? 'alarm' : '';
  byId('clear').hidden = !(view.from || view.to || view.thread);
  byId('magnify').hidden = !range.partial && !view.window;
  byId('magnify').textContent = range.partial && view.window !== windowText(range) ? 'Magnify' : 'Whole timeline';
  byId('idle-option').hidden = idle === 0 && !option('idle');
  byId('idle-text').textContent = option('idle')
    ? `Show idle threads (${amount(idle)}, ${share(idle, total)})`
    : `Show idle threads (${amount(idle)}, ${share(idle, total + idle)}, hidden)`;
}

const windowText = range => `${secondsText(range.from)}-${secondsText(range.to)}`;

function matchesText(selection, found, isList) {
  if (!matcher(view.q)) return MALFORMED;
  if (!found) return '';
  if (found.weight === 0) return 'No match';
  const weight = countsSamples && !data.diff ? count(found.weight, 'sample') : amount(found.weight);
  return `${weight}, ${share(found.weight, selection.total)}${isList ? '' : ' · Enter zooms to each'}`;
}

function whyEmpty(selection) {
  if (samples.size === 0) return data.whyEmpty;
  return selection.idle > 0 ? 'These threads were all idle. Tick "Show idle threads" to see them.'
    : 'No samples in this selection.';
}

const currentSelection = () => selectionFor(...SELECTING.map(name => view[name]));

function showExplorer() {
  const selection = currentSelection();
  const found = foundFor(selection, view.q);
  const isList = LISTS.includes(view.view);
  const empty = selection.total === 0;
  fillControls.forEach(fill => fill());
  for (const tab of byId('tabs').children) tab.setAttribute('aria-pressed', tab.value === view.view);
  byId('matches').value = matchesText(selection, found, isList);
  byId('search').setAttribute('aria-invalid', !matcher(view.q));
  byId('reset').disabled = isList || !view.zoom;
  byId('empty').textContent = whyEmpty(selection);
  byId('empty').hidden = !empty;
  byId('panel').hidden = empty;
  byId('list').hidden = empty || !isList;
  scroller.hidden = document.querySelector('footer').hidden = empty || isList;
  if (!byId('timeline').hidden) {
    showSlice(selection);
    showTimeline(selection);
  }
  if (empty) return;
  showPanel(selection, view.fn);
  if (isList) showList(selection, found, view.view);
  else showFlame(treeFor(selection, view.view === 'inverse'), found);
}

const onClick = (id, action) => byId(id).addEventListener('click', action);
const zoomOut = () => change({zoom: '', fn: ''});

for (const tab of byId('tabs').children) {
  tab.addEventListener('click', () => change({view: tab.value, zoom: '', sort: '', rows: ''}));
}
onClick('reset', zoomOut);
onClick('clear', () => change({from: '', to: '', thread: '', window: ''}));
onClick('fold-timeline', () => change({timeline: byId('lanes').hidden ? '1' : '0'}));
onClick('magnify', ({target}) =>
  change({window: target.textContent === 'Magnify' ? windowText(currentSelection().range) : ''}));
onClick('more-tools', ({target}) => target.setAttribute('aria-expanded', target.getAttribute('aria-expanded') === 'false'));
byId('width').addEventListener('change', ({target}) => change({width: target.value}));
addEventListener('keydown', event => event.key === 'Escape' && !event.target.matches('input') && zoomOut());

byId('timeline').hidden = Boolean(data.diff) || samples.size === 0;
byId('range').hidden = !data.timed;
byId('width-option').hidden = !data.diff;
byId('by-thread-option').hidden = Boolean(data.diff);
byId('holders-option').hidden = data.event !== 'lock' || Boolean(data.diff);

follow(showExplorer);
addEventListener('resize', showExplorer);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', showExplorer);
new ResizeObserver(() => {
  if (!scroller.hidden && canvas.clientHeight !== scroller.clientHeight) showFlame(flame.tree, flame.found);
}).observe(document.querySelector('main'));
