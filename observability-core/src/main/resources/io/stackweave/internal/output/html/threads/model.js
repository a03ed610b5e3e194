// Threads linked to their locks' owners, and grouped by stack and state.

/**
 * @typedef {{name: string, kind: string, place: string, own: boolean}} Frame
 * @typedef {{thread: number, stack: number, state: string, weight: number, traceId?: string, spanId?: string, virtualThreadId?: number, values?: Values}} Sample
 * @typedef {Record<number, string[]>} Values The variables of frames, by their places from the leaf.
 * @typedef {{title: string, state: string, leaks: string, waiters: number[], holders: {text: string, threads: number[]}[]}} Pool A semaphore has no title.
 *
 * @typedef {object} Written A thread as ThreadView.java wrote it. What is false or empty is left out.
 * @property {string} name
 * @property {string} pool
 * @property {number} tid
 * @property {number} javaId
 * @property {boolean} [daemon]
 * @property {boolean} [virtual]
 * @property {boolean} [deadlocked]
 * @property {boolean} [heldUpSafepoint]
 * @property {string} [holds]
 * @property {string} [kernelState]
 * @property {string} [systemCall]
 * @property {string} [crash]
 * @property {string} [crashDetails]
 * @property {string} [carrier]
 * @property {string} [pinnedBy]
 * @property {number} [cpuNanos]
 * @property {string} [awaited]
 * @property {number} [ownerTid]
 * @property {number} [ownerId]
 * @property {string} [ownerName]
 *
 * @typedef {Written & {id: number, weight: number, heldUp: number, waiters: Thread[], owner?: Thread, group?: Group, starved?: boolean, values?: Values, awaitedPool?: string, heldPools?: string[]}} Thread
 *
 * @typedef {object} Group
 * @property {number} id its place among all groups
 * @property {number} stack
 * @property {string} state
 * @property {Map<Thread, Sample>} seen
 * @property {Thread[]} shown those that the filters let through
 *
 * @typedef {{frames: Frame[], parent: number[], frame: number[], threads: Written[], samples: Sample[], pools: Pool[]}} Data
 * @typedef {ReturnType<typeof readDump>} Dump
 */

export const STATES = ['RUNNABLE', 'BLOCKED', 'WAITING', 'TIMED_WAITING', 'UNKNOWN'];

/** A row that virtual threads share stands for as many as its weight. @param {Thread} thread */
export const isShared = thread => thread.virtual && !thread.javaId;

/** @param {Thread[]} list */
export const headCount = list => list.reduce((sum, thread) => sum + (isShared(thread) ? thread.weight : 1), 0);

/** A thread, its lock's owner, that one's, and so on until the chain ends or repeats. @param {Thread} thread */
export function chain(thread) {
  /** @type {Set<Thread>} */
  const seen = new Set();
  for (let at = /** @type {Thread | undefined} */ (thread); at && !seen.has(at); at = at.owner) seen.add(at);
  return [...seen];
}

/** A virtual thread on a carrier has that carrier's tid, so Java's id comes first. @param {Thread[]} sampled */
function linkOwners(sampled) {
  const byJavaId = new Map(sampled.filter(t => t.javaId).map(t => [t.javaId, t]));
  const byTid = new Map(sampled.filter(t => t.tid && !t.virtual).map(t => [t.tid, t]));
  for (const thread of sampled) {
    thread.owner = byJavaId.get(thread.ownerId ?? 0) ?? byTid.get(thread.ownerTid ?? 0);
    thread.owner?.waiters.push(thread);
  }
  sampled.forEach(thread => chain(thread).slice(1).forEach(owner => owner.heldUp += headCount([thread])));
}

/** @param {Pool} pool @param {Thread[]} threads */
function linkPool({title, waiters, holders}, threads) {
  waiters.forEach(id => threads[id].awaitedPool = title);
  holders.flatMap(place => place.threads).forEach(id => (threads[id].heldPools ??= []).push(title));
}

/** The groups that tell most come first. @param {Group} group @param {boolean} inOwnCode */
function rankOf(group, inOwnCode) {
  const members = [...group.seen.keys()];
  /** @param {(thread: Thread) => boolean | number | undefined} measure */
  const most = measure => members.reduce((best, t) => Math.max(best, Number(measure(t) ?? 0)), 0);
  return [
    most(t => 'crash' in t), most(t => t.heldUpSafepoint), most(t => t.deadlocked), most(t => t.heldUp),
    most(t => 'heldPools' in t), most(t => 'pinnedBy' in t), most(t => 'ownerTid' in t), most(t => t.starved), Number(inOwnCode),
    most(t => t.javaId !== 0 || t.virtual), headCount(members), -STATES.indexOf(group.state),
  ];
}

/** Leaf first. @param {Data} data @param {number} stack */
export function framesOf(data, stack) {
  const frames = [];
  for (let at = stack; at >= 0; at = data.parent[at]) frames.push(data.frames[data.frame[at]]);
  return frames;
}

/** By stack, whether it has one of some frames. @param {Data} data @param {(frame: Frame) => boolean} test */
export function stacksWith(data, test) {
  /** @type {boolean[]} */
  const stacks = [];
  data.frame.forEach((frame, at) => stacks.push(stacks[data.parent[at]] || test(data.frames[frame])));
  return stacks;
}

/** @param {Data} data */
export function readDump(data) {
  /** @type {Thread[]} */
  const threads = data.threads.map((thread, id) => ({...thread, id, weight: 0, heldUp: 0, waiters: []}));
  data.samples.forEach(sample => threads[sample.thread].weight += sample.weight);
  linkOwners(threads.filter(thread => thread.weight > 0));
  data.pools.filter(pool => pool.title).forEach(pool => linkPool(pool, threads));
  /** @type {Map<string, Group>} */
  const byKey = new Map();
  for (const sample of data.samples) {
    const thread = threads[sample.thread];
    thread.starved = thread.virtual && !thread.tid && sample.state === 'RUNNABLE';
    const alone = thread.virtual && (thread.carrier || thread.heldUp > 0);
    const key = `${sample.stack} ${sample.state} ${alone ? thread.id : ''} ${JSON.stringify(sample.values)}`;
    thread.values = sample.values;
    const group = thread.group = byKey.get(key) ?? {id: 0, stack: sample.stack, state: sample.state, seen: new Map(), shown: []};
    byKey.set(key, group);
    group.seen.set(thread, {...sample, weight: (group.seen.get(thread)?.weight ?? 0) + sample.weight});
  }
  const own = stacksWith(data, frame => frame.own);
  const groups = [...byKey.values()]
    .map(group => ({group, rank: rankOf(group, own[group.stack])}))
    .sort((a, b) => b.rank.map((r, i) => r - a.rank[i]).find(Boolean) ?? 0)
    .map(({group}, id) => Object.assign(group, {id}));
  return {data, threads, groups};
}
