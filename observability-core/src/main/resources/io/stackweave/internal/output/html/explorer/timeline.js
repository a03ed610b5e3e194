
// The timeline: a lane for all threads, one for each pool, and one for each thread of an open pool.

const LANES_AT_FIRST = 30;

/** The span of time that the lanes show. */
function windowOfView() {
  const [from, to] = [0, 1].map(end => ticksIn(view.window.split('-')[end] ?? '', NaN));
  return from < to && from < DURATION ? {from, to: Math.min(to, DURATION)} : {from: 0, to: DURATION};
}

const isInLanes = (flags, holders, showIdle) =>
  ((flags & STATE) === HOLDING) === holders && (showIdle || !(flags & IDLE));

const asGlob = name => name.trim().replace(/[,"]|\\u[0-9a-f]{4}|\\n/g, '?') || '?*';

/** Pools, heaviest first, of the threads that have anything to show. */
function poolsOf(holders, showIdle) {
  const weights = new Float64Array(data.threads.length);
  for (let i = 0; i < samples.size; i++) {
    if (isInLanes(samples.flags[i], holders, showIdle)) weights[samples.thread[i]] += samples.weight[i];
  }
  const pools = new Map();
  data.threads.forEach((thread, id) => {
    if (!weights[id]) return;
    if (!pools.has(thread.pool)) pools.set(thread.pool, {id, name: thread.pool, threads: [], weight: 0});
    pools.get(thread.pool).threads.push(id);
    pools.get(thread.pool).weight += weights[id];
  });
  pools.forEach(pool => pool.threads.sort((a, b) => weights[b] - weights[a]));
  return [...pools.values()].sort((a, b) => b.weight - a.weight);
}

function laneOfThread(id, member) {
  const {name, tid} = data.threads[id];
  const unique = name.trim() && !data.threads.some((other, n) => n !== id && other.name === name);
  return {name: name || `tid ${tid}`, glob: unique || !tid ? asGlob(name) : `${tid}`, threads: [id], member};
}

/** A long list ends in a lane that offers the rest. What is open is in the view. */
function lanesOf(pools, open) {
  const some = (list, key, toLanes) => {
    const limit = LANES_AT_FIRST * 4 ** open.filter(item => item === key).length;
    const rest = list.length > limit ? [{rest: list.length - limit, key}] : [];
    return [...list.slice(0, limit).flatMap(toLanes), ...rest];
  };
  const ofPool = pool => pool.threads.length === 1 ? laneOfThread(pool.threads[0], false) : [
    {name: pool.name, glob: asGlob(pool.name), threads: pool.threads, pool: `${pool.id}`},
    ...open.includes(`${pool.id}`) ? some(pool.threads, `more${pool.id}`, id => laneOfThread(id, true)) : [],
  ];
  return [{name: 'All threads', glob: '', threads: pools.flatMap(pool => pool.threads)}, ...some(pools, 'more', ofPool)];
}

/** Gives each lane its weight by state and bin. A bin holds whole intervals, or it would flicker. */
function fillBins(lanes, span, width, holders, showIdle) {
  const grain = INTERVAL || TICKS_PER_MILLI;
  const step = Math.ceil((span.to - span.from) / (width / 3) / grain) * grain;
  const binCount = Math.ceil((span.to - span.from) / step);
  const binsOfThread = data.threads.map(() => []);
  for (const lane of lanes) {
    lane.bins = new Float64Array(binCount * (STATE + 1));
    lane.threads.forEach(id => binsOfThread[id].push(lane.bins));
  }
  for (let i = 0; i < samples.size; i++) {
    const flags = samples.flags[i];
    if (!isInLanes(flags, holders, showIdle)) continue;
    const bins = binsOfThread[samples.thread[i]];
    const last = samples.time[i] + (flags & LASTS ? (samples.weight[i] - 1) * INTERVAL : 0);
    const end = Math.min(binCount - 1, Math.floor((last - span.from) / step));
    for (let bin = Math.max(0, Math.floor((samples.time[i] - span.from) / step)); bin <= end; bin++) {
      const from = span.from + bin * step;
      const weight = last === samples.time[i] ? samples.weight[i] : weightBefore(i, from + step) - weightBefore(i, from);
      for (let lane = 0; lane < bins.length; lane++) bins[lane][bin * (STATE + 1) + (flags & STATE)] += weight;
    }
  }
  return width * step / (span.to - span.from);
}

/** Each lane has a scale of its own, so that a quiet pool's burst shows. */
function drawLane(lane, binWidth, colours) {
  const {width, height} = lane.canvas.getBoundingClientRect();
  const pen = penOf(lane.canvas, width, height);
  const states = STATE + 1;
  let most = 0;
  for (let at = 0; at < lane.bins.length; at += states) {
    most = Math.max(most, lane.bins.subarray(at, at + states).reduce((sum, weight) => sum + weight));
  }
  for (let at = 0; at < lane.bins.length; at += states) {
    const left = Math.round(at / states * binWidth);
    const right = Math.round((at / states + 1) * binWidth);
    for (let state = 0, y = height; state < colours.length; state++) {
      const tall = lane.bins[at + state] / most * (height - 4);
      if (tall > 0) {
        pen.fillStyle = colours[state];
        pen.fillRect(left, y -= tall, right - left, Math.max(1, tall));
      }
    }
  }
}

/** Sizes a canvas for the screen's pixels, which also clears it. */
function penOf(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function laneView(lane) {
  if (lane.rest) {
    const more = () => change({open: [...listIn(view.open), lane.key].join(',')});
    return element('div', 'lane', element('div', 'label', button('plain', more, `${lane.rest.toLocaleString('en')} more`)));
  }
  const pick = button('plain pick', event => {
    const globs = listIn(view.thread);
    const adds = lane.glob && (event.ctrlKey || event.metaKey || event.shiftKey);
    change({thread: adds ? toggled(globs, lane.glob).join(',') : view.thread === lane.glob ? '' : lane.glob});
  }, lane.name, element('span', 'faint', lane.pool ? ` ×${lane.threads.length.toLocaleString('en')}` : ''));
  pick.title = `${lane.name}\nClick to pick, Ctrl-click to add`;
  const label = element('div', 'label', pick, lane.amount = element('span', 'amount faint'));
  if (lane.pool) {
    const expand = button('plain expand', () => change({open: toggled(listIn(view.open), lane.pool).join(',')}));
    expand.setAttribute('aria-expanded', listIn(view.open).includes(lane.pool));
    expand.setAttribute('aria-label', `Threads of ${lane.name}`);
    expand.id = `pool-${lane.pool}`;
    label.prepend(expand);
  }
  return lane.row = element('div', lane.member ? 'lane member' : 'lane', label, lane.canvas = element('canvas', ''));
}

function drawAxis(span, width) {
  const rough = (span.to - span.from) / Math.max(1, width / 90);
  const power = Math.max(TICKS_PER_MILLI, 10 ** Math.floor(Math.log10(rough)));
  const step = power * [1, 2, 5, 10].find(factor => power * factor >= rough);
  const ruler = element('div', '');
  for (let at = Math.ceil(span.from / step) * step; at < span.to; at += step) {
    const mark = element('span', '', secondsText(at).replace('s', ' s'));
    mark.style.left = `${100 * (at - span.from) / (span.to - span.from)}%`;
    ruler.append(mark);
  }
  byId('axis').replaceChildren(ruler);
}

const brush = element('div', '', element('div', ''));
brush.id = 'brush';
brush.title = 'Drag to select a range. Green is running, red blocked, amber and blue waiting.';

const poolsFor = remembered(poolsOf);

const lanesFor = remembered((holders, showIdle, open) => {
  const focused = document.activeElement.id;
  const all = lanesOf(poolsFor(holders, showIdle), listIn(open));
  byId('tracks').replaceChildren(...all.map(laneView), ...data.timed ? [brush] : []);
  if (focused) byId(focused)?.focus();
  const lanes = all.filter(lane => lane.threads);
  const width = brush.clientWidth;
  if (width > 0) {
    const binWidth = fillBins(lanes, windowOfView(), width, holders, showIdle);
    const style = getComputedStyle(brush);
    const colours = data.states.map(state => style.getPropertyValue(`--${state}`));
    lanes.forEach(lane => drawLane(lane, binWidth, colours));
    drawAxis(windowOfView(), width);
  }
  return lanes;
});

function showTimeline(selection) {
  const shown = option('timeline', data.timed && innerWidth > 700);
  byId('fold-timeline').setAttribute('aria-expanded', shown);
  byId('lanes').hidden = !shown;
  if (!shown) return;
  for (const lane of lanesFor(option('holders', data.holders), option('idle'), view.open, view.window, innerWidth)) {
    const chosen = lane.threads.filter(id => selection.chosen[id]).length;
    const weight = lane.threads.reduce((sum, id) => sum + selection.ofThreads[id], 0);
    lane.amount.textContent = weight ? amount(weight) : '';
    lane.row.classList.toggle('chosen', view.thread !== '' && lane.glob !== '' && chosen === lane.threads.length);
    lane.row.classList.toggle('other', chosen === 0);
  }
  const span = windowOfView();
  const percent = ticks => `${100 * ticks / (span.to - span.from)}%`;
  const {from, to, partial} = selection.range;
  brush.firstChild.hidden = !partial;
  Object.assign(brush.firstChild.style, {left: percent(from - span.from), width: percent(to - from)});
}

/** A drag selects a range, and a click drops it. */
brush.addEventListener('pointerdown', down => {
  if (down.button !== 0) return;
  const box = brush.getBoundingClientRect();
  const span = windowOfView();
  const earlier = {from: view.from, to: view.to};
  const textAt = x => secondsText(span.from + Math.max(0, Math.min(1, (x - box.left) / box.width)) * (span.to - span.from));
  const rangeTo = ({clientX}) => Math.abs(clientX - down.clientX) < 3 ? {from: '', to: ''}
    : {from: textAt(Math.min(clientX, down.clientX)), to: textAt(Math.max(clientX, down.clientX))};
  const drag = new AbortController();
  const on = (type, action) => brush.addEventListener(type, action, {signal: drag.signal});
  brush.setPointerCapture(down.pointerId);
  on('pointermove', event => preview(rangeTo(event)));
  on('pointerup', event => {
    drag.abort();
    change(rangeTo(event));
  });
  on('pointercancel', () => {
    drag.abort();
    preview(earlier);
  });
});
