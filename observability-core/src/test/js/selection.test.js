import assert from 'node:assert/strict';
import {test} from 'node:test';
import {lanesOf, poolsOf} from '../../main/resources/io/stackweave/internal/output/html/explorer/model/lanes.js';
import {sliceOptions} from '../../main/resources/io/stackweave/internal/output/html/explorer/model/options.js';
import {search} from '../../main/resources/io/stackweave/internal/output/html/explorer/model/selection.js';
import {profileOf, selectionOf} from './profiles.js';

const samples = [
  {thread: 'http-1', stack: 'app.A.get', weight: 1},
  {thread: 'http-2', stack: 'app.A.get', weight: 2, time: 500},
  {thread: 'http-admin-1', stack: 'app.A.admin', weight: 4},
  {thread: 'HTTP-1', stack: 'app.A.other', weight: 8},
  {thread: 'pool-1', stack: 'java.Queue.take', weight: 90, time: 3, idle: true, lasts: true},
];
const wall = profileOf(samples);
const total = (profile, view) => selectionOf(profile, view).total;

test('a glob takes all that fits, and the term of a lane takes that lane alone', () => {
  assert.equal(total(wall, {thread: 'http-*'}), 15);
  const side = {holders: false, showIdle: false};
  const lanes = lanesOf(wall, poolsOf(wall, side), []);
  assert.deepEqual(lanes.map(({name, term}) => [name, total(wall, {thread: term})]),
    [['All threads', 15], ['HTTP-1', 8], ['http-admin-1', 4], ['http-*', 3]]);
  assert.equal(total(wall, {thread: 'tid:101, 102'}), 6);
});

test('ranges that meet add up to the whole, also inside a heavy sample', () => {
  for (let cut = 1; cut < 1000; cut += 7) {
    assert.equal(total(wall, {to: `${cut}ms`, idle: '1'}) + total(wall, {from: `${cut}ms`, idle: '1'}), 105);
  }
  assert.equal(total(wall, {from: '0,1', to: '200 ms', idle: '1'}), 10);
});

test('a bad range selects all, and says why', () => {
  for (const view of [{from: 'soon'}, {from: '2'}, {from: '.5', to: '.2'}]) {
    assert.equal(total(wall, view), 15);
    assert.ok(selectionOf(wall, view).range.fault);
  }
});

test('a thread that was typed is shown though it is idle', () => {
  assert.equal(total(wall, {thread: 'pool-1'}), 90);
  assert.equal(total(wall, {thread: 'pool-1', idle: '0'}), 0);
  assert.equal(total(profileOf(samples, {idle: true})), 105);
});

test('the options say whether idle threads are in', () => {
  assert.equal(sliceOptions(selectionOf(wall)), 'no-idle');
  assert.equal(sliceOptions(selectionOf(wall, {idle: '1', to: '.5'})), 'to=0.5s idle');
});

test('the options of a slice count from the whole capture', () => {
  const slice = {fromNanos: 2e9, ends: true, threads: ['*1'], waiters: [], noIdle: true, carried: 'focus="get"'};
  const part = profileOf(samples, {slice});
  assert.equal(sliceOptions(selectionOf(part)), 'from=2s to=3s thread=*1 focus="get" no-idle');
  assert.equal(sliceOptions(selectionOf(part, {from: '.25', thread: 'pool:http-admin-*'})),
    'from=2.25s to=3s thread=tid:102 focus="get" no-idle');
});

test('waiters lead to the holders of their locks', () => {
  const lock = profileOf([
    {thread: 'web-1', stack: 'app.A.waits Cache', weight: 5, state: 'BLOCKED'},
    {thread: 'job-1', stack: 'app.A.waits Ledger', weight: 7, state: 'BLOCKED'},
    {thread: 'loader', stack: 'app.A.loads Cache', weight: 5, state: 'HOLDING'},
    {thread: 'clerk', stack: 'app.A.posts Ledger', weight: 7, state: 'HOLDING'},
  ], {event: 'lock'});
  assert.equal(total(lock, {holders: '1'}), 12);
  assert.equal(total(lock, {holders: '1', thread: 'clerk'}), 7);
  for (const view of [{waiters: 'pool:web-*'}, {thread: 'pool:web-*'}]) {
    const selection = selectionOf(lock, {holders: '1', ...view});
    assert.equal(selection.total, 5);
    assert.equal(sliceOptions(selection), 'waiters=pool:web-* holders');
  }
});

test('a search counts a sample once, and each side of a comparison apart', () => {
  const diff = profileOf([
    {thread: 'before', stack: 'app.A.run app.A.run', weight: 10},
    {thread: 'after', stack: 'app.A.run', weight: 30},
    {thread: 'after', stack: 'app.B.other', weight: 1},
  ], {diff: {scale: [1, 2]}});
  const {before, after} = search(selectionOf(diff), 'a.run');
  assert.deepEqual([before, after], [10, 60]);
});
