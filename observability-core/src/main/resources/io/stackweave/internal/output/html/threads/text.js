
// What is said of a thread, and a card as plain text.

const nameOf = thread => thread.name || '(no name)';

function identity(thread) {
  return [
    thread.virtual && 'virtual',
    thread.javaId ? `#${thread.javaId}` : !thread.virtual && 'native thread',
    thread.daemon && 'daemon',
    (thread.tid || !thread.virtual) && `tid ${thread.tid}`,
    'cpuNanos' in thread && `has used ${time(thread.cpuNanos)} of CPU`,
  ].filter(Boolean).join(' · ');
}

/** A remark is a list of texts, threads and lists of threads. Each view spells them its own way. */
function waitOf(thread) {
  const owner = thread.owner ?? thread.ownerName;
  return [`waits for ${thread.awaited}`, ...owner === undefined ? [] : [', held by ', owner]];
}

const ALARMS = ['deadlocked', 'held up the safepoint', 'crashed: '];

function remarksOf(thread, sample) {
  return [
    thread.crash && [ALARMS[2], thread.crash],
    thread.deadlocked && [ALARMS[0]],
    thread.heldUpSafepoint && [ALARMS[1]],
    thread.awaited && waitOf(thread),
    thread.holds && [`holds ${thread.holds}`],
    thread.waiters.length > 0 && ['holds up ', thread.waiters],
    !thread.awaited && thread.systemCall && [`in ${thread.systemCall}`],
    thread.kernelState && !['sleeping', 'running'].includes(thread.kernelState) && [thread.kernelState],
    thread.carrier && [`runs on ${thread.carrier}`],
    thread.pinnedBy && [`pinned, because ${thread.pinnedBy}`],
    !thread.virtual && sample.virtualThreadId && [`carries virtual thread #${sample.virtualThreadId}`],
    sample.traceId && [`trace ${sample.traceId}, span ${sample.spanId}`],
    !isShared(thread) && thread.weight > 1 && [`here in ${sample.weight} of ${count(thread.weight, 'sample')}`],
  ].filter(Boolean);
}

/** Threads of one name, such as unnamed virtual ones, are named once. */
function byName(list) {
  const sets = new Map();
  for (const thread of list) {
    const key = thread.virtual ? thread.name : thread;
    if (!sets.has(key)) sets.set(key, []);
    sets.get(key).push(thread);
  }
  return [...sets.values()].map(set => ({
    thread: set[0],
    label: nameOf(set[0]) + (headCount(set) > 1 ? ` ×${headCount(set).toLocaleString('en')}` : ''),
  }));
}

const namesText = list => byName(list).map(({label}) => `"${label}"`).join(', ');

const remarkText = remark =>
  remark.map(part => typeof part === 'string' ? part : namesText([part].flat())).join('');

/** A group's threads, split by what there is to say of them. */
function linesOf(group) {
  const lines = new Map();
  for (const thread of group.shown) {
    const remarks = remarksOf(thread, group.seen.get(thread));
    const key = `${thread.owner?.id} ${thread.waiters[0]?.id} ${remarks.map(remarkText)}`;
    if (!lines.has(key)) lines.set(key, {remarks, members: []});
    lines.get(key).members.push(thread);
  }
  return [...lines.values()];
}

/** With every thread and frame, whatever is folded. */
function cardText(group) {
  const heads = linesOf(group).flatMap(({remarks, members}) => [
    `${namesText(members)} ${headCount(members) === 1 ? `${identity(members[0])} · ` : ''}${group.state}`,
    ...remarks.map(remark => `\t# ${remarkText(remark)}`),
  ]);
  const prefixes = {java: 'at ', native: 'native ', stub: 'stub ', gap: ''};
  const frames = framesOf(group.stack).map(({kind, name, place}) =>
    `\t${prefixes[kind]}${name}${place && `${kind === 'java' ? '' : ' '}(${place})`}`);
  return `${[...heads, ...frames].join('\n')}\n`;
}
