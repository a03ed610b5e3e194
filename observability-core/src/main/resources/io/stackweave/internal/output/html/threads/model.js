
// Threads linked to their locks' owners, and grouped by stack and state.

const STATES = ['RUNNABLE', 'BLOCKED', 'WAITING', 'TIMED_WAITING', 'UNKNOWN'];
const threads = data.threads.map((thread, id) => ({...thread, id, weight: 0, heldUp: 0, waiters: []}));

/** A row that virtual threads share stands for as many as its weight. */
const isShared = thread => thread.virtual && !thread.javaId;
const headCount = list => list.reduce((sum, thread) => sum + (isShared(thread) ? thread.weight : 1), 0);

/** A thread, its lock's owner, that one's, and so on until the chain ends or repeats. */
function chain(thread) {
  const seen = new Set();
  for (let at = thread; at && !seen.has(at); at = at.owner) seen.add(at);
  return [...seen];
}

/** A virtual thread on a carrier has that carrier's tid, so Java's id comes first. */
function linkOwners() {
  const sampled = threads.filter(thread => thread.weight > 0);
  const byJavaId = new Map(sampled.filter(t => t.javaId).map(t => [t.javaId, t]));
  const byTid = new Map(sampled.filter(t => t.tid && !t.virtual).map(t => [t.tid, t]));
  for (const thread of sampled) {
    thread.owner = byJavaId.get(thread.ownerId) ?? byTid.get(thread.ownerTid);
    thread.owner?.waiters.push(thread);
  }
  sampled.forEach(thread => chain(thread).slice(1).forEach(owner => owner.heldUp += headCount([thread])));
}

/** The groups that tell most come first. */
function rankOf(group) {
  const members = [...group.seen.keys()];
  const most = measure => members.reduce((best, t) => Math.max(best, measure(t) ?? 0), 0);
  return [
    most(t => 'crash' in t), most(t => t.heldUpSafepoint), most(t => t.deadlocked), most(t => t.heldUp),
    most(t => 'ownerTid' in t), most(t => t.javaId !== 0 || t.virtual), headCount(members),
    -STATES.indexOf(group.state),
  ];
}

const groups = (() => {
  data.samples.forEach(sample => threads[sample.thread].weight += sample.weight);
  linkOwners();
  const byKey = new Map();
  for (const sample of data.samples) {
    const thread = threads[sample.thread];
    const alone = thread.virtual && (thread.carrier || thread.heldUp > 0);
    const key = `${sample.stack} ${sample.state} ${alone ? thread.id : ''}`;
    if (!byKey.has(key)) byKey.set(key, {stack: sample.stack, state: sample.state, seen: new Map()});
    const group = thread.group = byKey.get(key);
    group.seen.set(thread, {...sample, weight: (group.seen.get(thread)?.weight ?? 0) + sample.weight});
  }
  byKey.forEach(group => group.rank = rankOf(group));
  return [...byKey.values()].sort((a, b) => b.rank.map((r, i) => r - a.rank[i]).find(Boolean) ?? 0);
})();

function framesOf(stack) {
  const frames = [];
  for (let at = stack; at >= 0; at = data.parent[at]) frames.push(data.frames[data.frame[at]]);
  return frames;
}

/** Marks the frames that match, and tells for each stack whether it has one. */
function stacksWith(matches, query) {
  data.frames.forEach(frame => frame.found = query.trim() !== '' && matches(`${frame.name} ${frame.place}`));
  const stacks = [];
  data.frame.forEach((frame, at) => stacks.push(!query.trim() || data.frames[frame].found || stacks[data.parent[at]]));
  return stacks;
}

/** Ids may be typed as any tool prints them: 4711, tid=4711, nid=0x1267, or #13 for Java's. */
function hasId(thread, query) {
  const id = query.trim().toLowerCase().replace(/^[tn]id[ =]*/, '');
  return id === `#${thread.javaId}` || (thread.tid > 0 && /^(0x[\da-f]+|\d+)$/.test(id) && Number(id) === thread.tid);
}
