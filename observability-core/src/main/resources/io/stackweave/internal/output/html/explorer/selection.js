
// The samples that the view selects, summed into items: one for each stack, or each thread's stack.
// Every graph and table is made from the items.

const option = (name, byDefault) => view[name] ? view[name] === '1' : Boolean(byDefault);

/** The view's range, or the whole capture and what is wrong with it. */
function rangeOfView() {
  const whole = {from: 0, to: DURATION, partial: false};
  if (!data.timed) return whole;
  const [from, to] = [ticksIn(view.from, 0), ticksIn(view.to, Infinity)];
  if (Number.isNaN(from + to)) return {...whole, fault: 'Give the range in seconds, such as 5.2'};
  if (from >= DURATION) return {...whole, fault: `The capture is only ${secondsText(DURATION)} long`};
  if (from >= to) return {...whole, fault: 'The range must end after it begins'};
  return {from, to: Math.min(to, DURATION), partial: from > 0 || to < DURATION};
}

/** By thread, 1 if the view's globs or ids take it, as the format option thread= would. */
function threadsOfView() {
  const globs = listIn(view.thread);
  const patterns = globs.map(glob => new RegExp(`^${glob
    .replace(/[\\^$.+()[\]{}|/]/g, '\\$&').replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'isu'));
  return Uint8Array.from(data.threads, thread => globs.length === 0
    || globs.includes(`${thread.tid}`) || patterns.some(pattern => pattern.test(thread.name.trim())));
}

/** How much of a sample lies before a time. Ticks.java reckons in the same way. */
function weightBefore(i, time) {
  const since = time - samples.time[i];
  if (time >= DURATION) return samples.weight[i];
  if (since <= 0) return 0;
  return samples.flags[i] & LASTS ? Math.min(samples.weight[i], Math.ceil(since / INTERVAL)) : samples.weight[i];
}

/** One pass over the samples. With threads apart, items are numbered as they are met. */
function sumSamples(range, chosen, byThread) {
  const [holders, showIdle] = [option('holders', data.holders), option('idle')];
  const {from, to, partial} = range;
  const capacity = byThread ? samples.size : stacks.size;
  const sums = {
    stack: new Int32Array(capacity),
    thread: new Int32Array(capacity),
    weight: new Float64Array(capacity),
    ofAllTime: new Float64Array(stacks.size),
    ofThreads: new Float64Array(data.threads.length),
    idle: 0,
  };
  const pairs = new Map();
  for (let i = 0; i < samples.size; i++) {
    const flags = samples.flags[i];
    const thread = samples.thread[i];
    const stack = samples.stack[i];
    if (((flags & STATE) === HOLDING) !== holders) continue;
    const weight = partial ? weightBefore(i, to) - weightBefore(i, from) : samples.weight[i];
    if (flags & IDLE) {
      sums.idle += chosen[thread] * weight;
      if (!showIdle) continue;
    }
    sums.ofThreads[thread] += weight;
    if (!chosen[thread]) continue;
    sums.ofAllTime[stack] += samples.weight[i];
    if (weight === 0) continue;
    let item = stack;
    if (byThread) {
      const pair = thread * stacks.size + stack;
      item = pairs.get(pair) ?? pairs.set(pair, pairs.size).size - 1;
      sums.thread[item] = thread;
    }
    sums.stack[item] = stack;
    sums.weight[item] += weight;
  }
  return sums;
}

/** In a comparison, thread 0 is before and thread 1 is after. */
function sumSides() {
  const [before, after] = data.diff.scale.map((scale, side) => {
    const weights = new Float64Array(stacks.size);
    for (let i = 0; i < samples.size; i++) {
      if (samples.thread[i] === side) weights[samples.stack[i]] += samples.weight[i] * scale;
    }
    return weights;
  });
  const weight = {before, after}[view.width] ?? before.map((value, n) => (value + after[n]) / 2);
  return {stack: Int32Array.from(before.keys()), weight, before, after, idle: 0};
}

/** An item's frames are stacks.frames[first[item]] up to stacks.frames[end[item]]. */
function select() {
  const range = rangeOfView();
  const chosen = threadsOfView();
  const byThread = !data.diff && option('threads', data.byThread);
  const sums = data.diff ? sumSides() : sumSamples(range, chosen, byThread);
  const starts = option('plumbing') ? stacks.start : stacks.folded;
  const [first, end] = [sums.stack.slice(), sums.stack.slice()];
  const items = [];
  let total = 0;
  for (let item = 0; item < sums.weight.length; item++) {
    if (data.diff || sums.weight[item] > 0) {
      items.push(item);
      total += sums.weight[item];
      first[item] = starts[sums.stack[item]];
      end[item] = stacks.start[sums.stack[item] + 1];
    }
  }
  return {...sums, range, chosen, byThread, items, first, end, total};
}

/** The format options that give the same samples. */
function sliceOptions(selection) {
  const {from, to} = selection.range;
  const globs = listIn(view.thread).join(',');
  return [
    from > 0 && `from=${secondsText(from)}`,
    to < DURATION && `to=${secondsText(to)}`,
    globs && `thread=${/\s/.test(globs) ? `"${globs}"` : globs}`,
    selection.idle > 0 && !option('idle') && 'no-idle',
    option('holders', data.holders) && 'holders',
  ].filter(Boolean).join(' ');
}

/** The frames whose function, file or library matches, and the items that have one. */
function search(selection) {
  const matches = matcher(view.q);
  if (!view.q.trim() || !matches) return null;
  const [names, files, libraries] =
    [data.names, data.files, data.libraries].map(texts => texts.map(text => text !== '' && matches(text)));
  const frameHit = Uint8Array.from(frames.name, (name, frame) =>
    names[name] || files[frames.file[frame]] || libraries[frames.library[frame]]);
  const itemHit = new Uint8Array(selection.weight.length);
  let weight = 0;
  for (const item of selection.items) {
    let hit = selection.byThread ? frameHit[frames.firstThread + selection.thread[item]] : 0;
    for (let at = selection.first[item]; !hit && at < selection.end[item]; at++) hit = frameHit[stacks.frames[at]];
    itemHit[item] = hit;
    weight += hit * selection.weight[item];
  }
  return {frameHit, itemHit, weight};
}

/** Remembers a result for as long as what it was made from stays the same. */
function remembered(make) {
  let inputs = null;
  let result;
  return (...now) => {
    if (!inputs || now.some((input, i) => input !== inputs[i])) {
      result = make(...now);
      inputs = now;
    }
    return result;
  };
}
