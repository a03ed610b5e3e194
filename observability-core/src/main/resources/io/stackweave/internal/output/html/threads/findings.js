
// What a reader wants first: a crash, deadlocks, and the threads that hold up the most others.

/** Only the findings that concern a thread which the filters let through. */
function showFindings(shown) {
  const findings = [];
  const say = (className, ...parts) => findings.push(element('li', className, ...parts));
  for (const thread of [...shown].filter(t => t.crash)) {
    say('deadlock', element('span', 'alarm', 'Crashed: '), link(thread), `, with ${thread.crash}`);
  }
  const late = [...shown].filter(thread => thread.heldUpSafepoint);
  if (late.length > 0) say('deadlock', element('span', 'alarm', 'Held up the safepoint: '), links(late));

  const told = new Set();
  for (const thread of threads.filter(t => t.group && t.deadlocked)) {
    const cycle = told.has(thread) ? [] : chain(thread);
    if (cycle.at(-1)?.owner !== thread) continue;
    cycle.forEach(member => told.add(member));
    if (cycle.some(member => shown.has(member))) {
      const lines = some('div', cycle, 6, '', t => element('div', '', link(t), ' ', remarkView(waitOf(t))));
      say('deadlock', element('span', 'alarm', `Deadlock of ${count(cycle.length, 'thread')}`), lines);
    }
  }

  const holders = threads.filter(thread => thread.heldUp > 0 && !told.has(thread)
    && (shown.has(thread) || thread.waiters.some(waiter => shown.has(waiter))));
  for (const holder of holders.sort((a, b) => b.heldUp - a.heldUp).slice(0, 3)) {
    const behind = holder.heldUp - headCount(holder.waiters);
    say('', link(holder), ` holds up ${count(holder.heldUp, 'thread')}: `, links(holder.waiters),
      behind > 0 ? `, with ${behind} behind` : '');
  }
  byId('findings').replaceChildren(...findings);
}
