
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

/** Items are the stacks themselves, unless the threads are kept apart. */
const everyStack = Int32Array.from({length: stacks.size}, (_, stack) => stack);
const stackStarts = [stacks.folded, stacks.start].map(starts => starts.subarray(0, stacks.size));
const stackEnds = stacks.start.subarray(1);

/** One pass over the samples. With threads apart, items are numbered as they are met. */
function sumSamples({from, to, partial}, chosen, byThread) {
  const [holders, showIdle] = [option('holders', data.holders), option('idle')];
  const {size, flags, thread: threadOf, stack: stackOf, weight: weightOf, time: timeOf} = samples;
  const weights = new Float64Array(byThread ? size : stacks.size);
  const ofAllTime = new Float64Array(stacks.size);
  const ofThreads = new Float64Array(data.threads.length);
  const pairs = new Map();
  let idle = 0;
  for (let i = 0; i < size; i++) {
    if (((flags[i] & STATE) === HOLDING) !== holders) continue;
    const thread = threadOf[i];
    const stack = stackOf[i];
    let weight = weightOf[i];
    if (partial && weight > 1) weight = weightBefore(i, to) - weightBefore(i, from);
    else if (partial && (timeOf[i] < from || timeOf[i] >= to)) weight = 0;
    if (flags[i] & IDLE) {
      idle += chosen[thread] * weight;
      if (!showIdle) continue;
    }
    ofThreads[thread] += weight;
    if (!chosen[thread]) continue;
    ofAllTime[stack] += weightOf[i];
    if (!byThread) weights[stack] += weight;
    else if (weight > 0) weights[numberOf(pairs, thread * stacks.size + stack)] += weight;
  }
  const items = byThread ? {
    stack: Int32Array.from(pairs.keys(), pair => pair % stacks.size),
    thread: Int32Array.from(pairs.keys(), pair => Math.floor(pair / stacks.size)),
    weight: weights.slice(0, pairs.size),
  } : {stack: everyStack, weight: weights};
  return {...items, ofAllTime, ofThreads, idle};
}

const numberOf = (numbers, key) => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;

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
  return {stack: everyStack, weight, before, after, idle: 0};
}

/** An item's frames are stacks.frames[first[item]] up to stacks.frames[end[item]]. */
function select() {
  const range = rangeOfView();
  const chosen = threadsOfView();
  const byThread = !data.diff && option('threads', data.byThread);
  const sums = data.diff ? sumSides() : sumSamples(range, chosen, byThread);
  const [first, end] = [stackStarts[Number(option('plumbing'))], stackEnds]
    .map(ofStack => byThread ? sums.stack.map(stack => ofStack[stack]) : ofStack);
  const items = [];
  let total = 0;
  for (let item = 0; item < sums.weight.length; item++) {
    if (data.diff || sums.weight[item] > 0) items.push(item);
    total += sums.weight[item];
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
