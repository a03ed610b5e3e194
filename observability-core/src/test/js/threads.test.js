import assert from 'node:assert/strict';
import {test} from 'node:test';
import {applyFilters} from '../../main/resources/io/stackweave/internal/output/html/threads/filter.js';
import {readDump} from '../../main/resources/io/stackweave/internal/output/html/threads/model.js';
import {byPool, ownCall} from '../../main/resources/io/stackweave/internal/output/html/threads/text.js';

const frames = [
  {name: 'app.Web$$Lambda.run', place: '', kind: 'java', own: false},
  {name: 'app.Web.get', place: 'Web.java:12', kind: 'java', own: true},
  {name: 'java.lang.Thread.sleep', place: 'native method', kind: 'java', own: false},
  {name: 'app.Web.get', place: 'Web.java:120', kind: 'java', own: true},
];

/** Stack 2 sleeps in line 12, and stack 3 is in line 120. */
function dumpOf(threads) {
  return readDump({pools: [], 
    frames, parent: [-1, 0, 1, -1], frame: [0, 1, 2, 3],
    threads: threads.map((thread, id) => ({tid: 900 + id, javaId: id + 1, pool: thread.name.replace(/\d+$/, '*'), ...thread})),
    samples: threads.map(({stack = 3, state = 'WAITING'}, thread) => ({thread, stack, state, weight: 1})),
  });
}

const pool = (name, size) => Array.from({length: size}, (_, id) => ({name: `${name}-${id}`}));

test('what is pasted into either field finds its threads', () => {
  const dump = dumpOf([
    {name: 'sleeper', stack: 2},
    {name: 'waiter', awaited: 'monitor app.Cache@1b6d'},
    {name: 'reader', systemCall: 'read fd 7 tcp 10.0.0.1:4711 -> 10.0.0.2:5432'},
  ]);
  for (const [query, name] of [
    ['\tat app.Web.get(Web.java:12)', 'sleeper'],
    ['at app//app.Web.get(Web.java:12) ~[shop.jar:1.0]', 'sleeper'],
    ['at java.base/java.lang.Thread.sleep(Native Method)', 'sleeper'],
    ['at java.base@17.0.2/java.lang.Thread.sleep(Native Method)', 'sleeper'],
    ['at java.lang.Thread.sleep(java.base@17.0.2/Native Method)', 'sleeper'],
    ['at app.Web$$Lambda$14/0x0000000800c03000.run(Unknown Source)', 'sleeper'],
    ['app.Web.get (Web.java:12)', 'sleeper'],
    ['app.Cache@1b6d', 'waiter'],
    ['- waiting to lock <0x0000000000001b6d> (a app.Cache)', 'waiter'],
    [':5432', 'reader'],
    ['5432', 'reader'],
  ]) {
    for (const fields of [[query, ''], ['', query]]) {
      applyFilters(dump, ...fields);
      assert.deepEqual(dump.groups.flatMap(group => group.shown).map(thread => thread.name), [name], query);
    }
  }
});

test('pools are named with their sizes, the largest first', () => {
  const {threads} = dumpOf([...pool('admin', 10), ...pool('job', 2), ...pool('web', 200)]);
  assert.deepEqual(byPool(threads).map(({label}) => label), ['web-* ×200', 'admin-* ×10', 'job-0', 'job-1']);
});

test('holders, pinned and starved threads come before the largest group', () => {
  const {groups} = dumpOf([
    {name: 'holder', stack: 1},
    {name: 'starved', virtual: true, tid: 0, state: 'RUNNABLE'},
    {name: 'pinned', virtual: true, carrier: 'worker', pinnedBy: 'a monitor'},
    {name: 'waiter', state: 'BLOCKED', ownerId: 1, ownerTid: 900},
    ...pool('web', 50),
  ]);
  assert.deepEqual(groups.map(group => [...group.seen.keys()][0].name), ['holder', 'pinned', 'waiter', 'starved', 'web-0']);
});

test('a card leads with the line of the application and its call', () => {
  assert.equal(ownCall([frames[2], frames[1], frames[0]]), 'app.Web.get (Web.java:12) → java.lang.Thread.sleep');
  assert.equal(ownCall([frames[2]]), '');
});
