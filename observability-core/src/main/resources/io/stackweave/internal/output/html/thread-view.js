
// The model: threads linked to their locks' owners, and grouped by stack and state.
const STATES = ['RUNNABLE', 'BLOCKED', 'WAITING', 'TIMED_WAITING', 'UNKNOWN'];
const threads = data.threads.map(thread => ({...thread, weight: 0, heldUp: 0, waiters: []}));

/** A thread, its lock's owner, that one's, and so on until the chain ends or repeats. */
function chain(thread) {
  const seen = new Set();
  for (let at = thread; at && !seen.has(at); at = at.owner) seen.add(at);
  return [...seen];
}

const groups = (() => {
  const byKey = new Map();
  for (const sample of data.samples) {
    const key = `${sample.stack} ${sample.state}`;
    if (!byKey.has(key)) byKey.set(key, {stack: sample.stack, state: sample.state, seen: new Map()});
    const group = byKey.get(key);
    const thread = threads[sample.thread];
    const before = group.seen.get(thread)?.weight ?? 0;
    group.seen.set(thread, {...sample, weight: before + sample.weight});
    thread.weight += sample.weight;
    thread.group = group;
  }
  const byTid = new Map(threads.filter(t => t.group && t.tid).map(t => [t.tid, t]));
  for (const thread of threads) {
    thread.owner = byTid.get(thread.ownerTid);
    thread.owner?.waiters.push(thread);
  }
  threads.forEach(thread => chain(thread).slice(1).forEach(owner => owner.heldUp++));
  for (const group of byKey.values()) {
    const members = [...group.seen.keys()];
    const most = measure => members.reduce((best, t) => Math.max(best, measure(t)), 0);
    group.rank = [
      most(t => t.heldUpSafepoint), most(t => t.deadlocked), most(t => t.heldUp),
      most(t => 'ownerTid' in t), most(t => t.javaId !== 0), members.length,
      -STATES.indexOf(group.state),
    ];
  }
  return [...byKey.values()].sort((a, b) => b.rank.map((r, i) => r - a.rank[i]).find(Boolean) ?? 0);
})();

function framesOf(stack) {
  const frames = [];
  for (let at = stack; at >= 0; at = data.parent[at]) frames.push(data.frames[data.frame[at]]);
  return frames;
}

// The view. Groups are added as the reader scrolls, and long lists start short.
const BATCH = 40;
const chosenStates = new Set();
let folded = false;
let target = null;
let listed = [];
let nextListed = 0;

/** Appends the first few items, and a button that appends the rest. */
function appendSome(parent, items, limit, render) {
  const shown = items.length > limit + 1 ? limit : items.length;
  items.slice(0, shown).forEach(item => parent.append(render(item)));
  if (shown < items.length) {
    const more = element('button', 'more', `${(items.length - shown).toLocaleString('en')} more`);
    more.addEventListener('click', () => {
      items.slice(shown).forEach(item => more.before(render(item)));
      more.remove();
    });
    parent.append(more);
  }
  return parent;
}

function link(thread) {
  const made = element('a', '', thread.name || '(no name)');
  made.href = '#';
  made.addEventListener('click', event => {
    event.preventDefault();
    reveal(thread);
  });
  return made;
}

const links = list =>
  appendSome(element('span', ''), list, 4, t => element('span', '', t === list[0] ? '' : ', ', link(t)));

function waitOf(thread) {
  const owner = thread.owner ? link(thread.owner) : thread.ownerName;
  return [`waits for ${thread.awaited}`, ...(owner === undefined ? [] : [', held by ', owner])];
}

function identity(thread) {
  return [
    thread.javaId ? `#${thread.javaId}` : 'native thread',
    thread.daemon && 'daemon',
    `tid ${thread.tid}`,
    thread.cpuNanos >= 0 && `CPU ${time(thread.cpuNanos)}`,
  ].filter(Boolean).join(' · ');
}

function remarksOf(thread, sample) {
  const remarks = [
    thread.deadlocked && [element('span', 'alarm', 'deadlocked')],
    thread.heldUpSafepoint && [element('span', 'alarm', 'held up the safepoint')],
    thread.awaited && waitOf(thread),
    thread.holds.length > 0 && [`holds ${thread.holds.join(', ')}`],
    thread.waiters.length > 0 && ['holds up ', links(thread.waiters)],
    !thread.awaited && thread.systemCall && [`in ${thread.systemCall} ${thread.target}`.trim()],
    !['', 'sleeping', 'running'].includes(thread.kernelState) && [thread.kernelState],
    sample.virtualThreadId && [`carries virtual thread #${sample.virtualThreadId}`],
    sample.traceId && [`trace ${sample.traceId}, span ${sample.spanId}`],
    thread.weight > 1 && [`here in ${sample.weight} of ${count(thread.weight, 'sample')}`],
  ];
  return element('span', '', ...remarks.filter(Boolean).map(r => element('span', 'remark', ...r)));
}

function chip(thread) {
  const made = element('span', thread === target ? 'thread target' : 'thread', thread.name);
  made.title = identity(thread);
  return made;
}

/** Threads of which the same is to be said share a line. */
function membersView(group) {
  const lines = new Map();
  for (const thread of group.shown) {
    const remarks = remarksOf(thread, group.seen.get(thread));
    const key = `${thread.ownerTid} ${thread.waiters[0]?.tid} ${remarks.textContent}`;
    if (!lines.has(key)) lines.set(key, {remarks, members: []});
    lines.get(key).members.push(thread);
  }
  return appendSome(element('ul', 'members'), [...lines.values()], 5, ({remarks, members}) => {
    const names = group.shown.length > 1 ? appendSome(element('span', ''), members, 8, chip) : '';
    return element('li', '', names, ' ', remarks);
  });
}

const frameView = frame =>
  element('div', `frame ${frame.kind}`, frame.name, ' ', element('span', 'faint', frame.place));

/** Runs of native frames fold. The one that starts a Java thread says little, so it starts folded. */
function stackView(group) {
  const runs = [];
  const folds = frame => frame?.kind === 'native' || frame?.kind === 'stub';
  for (const frame of framesOf(group.stack)) {
    if (folds(frame) && folds(runs.at(-1)?.[0])) runs.at(-1).push(frame);
    else runs.push([frame]);
  }
  const hasJava = runs.some(run => run[0].kind === 'java');
  const query = byId('frame').value.trim();
  const matches = matcher(query);
  return appendSome(element('div', 'stack'), runs, 80, run => {
    if (!folds(run[0])) return frameView(run[0]);
    const preview = element('span', 'preview', `: ${run[0].name}`, run.length > 1 ? ' …' : '');
    const details = element('details', '', element('summary', '', count(run.length, 'native frame'), preview));
    const wanted = query && run.some(frame => matches?.(`${frame.name} ${frame.place}`));
    details.open = !folded && (wanted || !(hasJava && run === runs.at(-1)));
    return appendSome(details, run, 80, frameView);
  });
}

function card(group) {
  const [first] = group.shown;
  const alone = group.shown.length === 1;
  const title = element('h2', '',
    element('span', 'title', alone ? first.name : count(group.shown.length, 'thread')),
    element('span', 'faint', alone ? identity(first) : 'with the same stack'),
    element('span', 'state', swatch(group.state), group.state));
  const className = target?.group === group ? 'group target' : 'group';
  return element('section', className, title, membersView(group), stackView(group));
}

function showBatch() {
  byId('groups').append(...listed.slice(nextListed, nextListed += BATCH).map(card));
  byId('later').hidden = nextListed >= listed.length;
  byId('later').textContent = count(listed.length - nextListed, 'more stack');
}

function showFrom(first) {
  byId('groups').replaceChildren();
  byId('earlier').hidden = first === 0;
  byId('earlier').textContent = `${count(first, 'stack')} before this`;
  nextListed = first;
  showBatch();
}

/** For each stack, whether one of its frames matches. */
function stacksWith(matches) {
  const hit = data.frames.map(frame => matches(`${frame.name} ${frame.place}`));
  const stacks = [];
  data.frame.forEach((frame, at) => stacks.push(hit[frame] || stacks[data.parent[at]]));
  return stacks;
}

function render() {
  const name = matcher(byId('name').value);
  const frame = matcher(byId('frame').value);
  const stacks = name && frame ? stacksWith(frame) : [];
  for (const group of groups) {
    const wanted = stacks[group.stack] && (chosenStates.size === 0 || chosenStates.has(group.state));
    group.shown = wanted ? [...group.seen.keys()].filter(thread => name(thread.name)) : [];
    group.shown.sort((a, b) => (b === target) - (a === target) || b.heldUp - a.heldUp);
  }
  listed = groups.filter(group => group.shown.length > 0);
  showFrom(0);
  const members = new Set(listed.flatMap(group => group.shown));
  byId('shown').value = name && frame
    ? `${count(members.size, 'thread')}, ${count(listed.length, 'stack')}`
    : 'Not a regular expression';
  byId('empty').hidden = listed.length > 0;
  for (const button of byId('states').children) {
    button.setAttribute('aria-pressed', chosenStates.has(button.value));
  }
}

/** Goes to a thread, and drops the filters if they hide it. */
function reveal(thread) {
  if (!thread.group.shown.includes(thread)) {
    byId('name').value = byId('frame').value = '';
    chosenStates.clear();
  }
  target = thread;
  render();
  const at = listed.indexOf(thread.group);
  if (at >= BATCH) showFrom(at);
  document.querySelector('.group.target').scrollIntoView();
}

function showFindings() {
  const say = (className, ...parts) => byId('findings').append(element('li', className, ...parts));
  const late = threads.filter(thread => thread.group && thread.heldUpSafepoint);
  if (late.length > 0) say('deadlock', element('span', 'alarm', 'Held up the safepoint: '), links(late));
  const told = new Set();
  for (const thread of threads.filter(t => t.group && t.deadlocked)) {
    const cycle = told.has(thread) ? [] : chain(thread);
    if (cycle.at(-1)?.owner === thread) {
      cycle.forEach(member => told.add(member));
      const lines = appendSome(element('div', ''), cycle, 6, t => element('div', '', link(t), ' ', ...waitOf(t)));
      say('deadlock', element('span', 'alarm', `Deadlock of ${count(cycle.length, 'thread')}`), lines);
    }
  }
  const holders = threads.filter(thread => thread.heldUp > 0 && !told.has(thread));
  for (const holder of holders.sort((a, b) => b.heldUp - a.heldUp).slice(0, 3)) {
    say('', link(holder), ` holds up ${count(holder.heldUp, 'thread')}: `, links(holder.waiters),
      holder.heldUp > holder.waiters.length ? `, with ${holder.heldUp - holder.waiters.length} behind` : '');
  }
}

for (const state of STATES) {
  const members = new Set(groups.flatMap(group => group.state === state ? [...group.seen.keys()] : []));
  if (members.size > 0) {
    const label = state.toLowerCase().replace('_', ' ');
    const button = element('button', '', swatch(state), `${label} `, element('span', 'faint', members.size));
    button.value = state;
    button.addEventListener('click', () => {
      if (!chosenStates.delete(state)) chosenStates.add(state);
      render();
    });
    byId('states').append(button);
  }
}
byId('name').addEventListener('input', render);
byId('frame').addEventListener('input', render);
byId('fold').addEventListener('click', () => {
  folded = !folded;
  byId('fold').setAttribute('aria-pressed', folded);
  document.querySelectorAll('.stack details').forEach(details => details.open = !folded);
});
byId('earlier').addEventListener('click', () => showFrom(0));
byId('later').addEventListener('click', showBatch);
new IntersectionObserver(
  entries => entries.at(-1).isIntersecting && showBatch(), {rootMargin: '800px'},
).observe(byId('later'));
showFindings();
render();
