import assert from 'node:assert/strict';
import {test} from 'node:test';
import {CallTree} from '../../main/resources/io/stackweave/internal/output/html/explorer/model/call-tree.js';
import {commonestCalls, excessOf, groupingOf, neighbours, sumBy, sumOwn} from '../../main/resources/io/stackweave/internal/output/html/explorer/model/sums.js';
import {firstFew} from '../../main/resources/io/stackweave/internal/output/html/lists.js';
import {named, profileOf, selectionOf} from './profiles.js';

const profile = profileOf([
  {stack: 'lib.Server.run app.Web.get app.Web.get lib.Json.parse java.String.new memcpy', weight: 6},
  {stack: 'lib.Server.run app.Web.get', weight: 2},
  {stack: 'lib.Server.run java.Socket.read', weight: 1},
  {stack: 'Main.main', weight: 20, time: 900},
]);
const {names} = profile.data;
const all = selectionOf(profile);

test('a recursion counts once in a total', () => {
  const {self, total} = sumBy(all, groupingOf(profile, 'functions'));
  assert.deepEqual([self, total].map(sums => sums[names.indexOf('app.Web.get')]), [2, 8]);
});

test('a package gets the native code that it calls', () => {
  const packages = groupingOf(profile, 'packages');
  assert.deepEqual(named(packages.names, sumBy(all, packages).self), {app: 2, java: 7, '(no package)': 20});
});

test('the application is to blame before a library, with the call that it made', () => {
  assert.deepEqual(named(names, sumOwn(all)), {'lib.Server.run': 1, 'app.Web.get': 8, 'Main.main': 20});
  const get = names.indexOf('app.Web.get');
  assert.equal(names[commonestCalls(all, [get])(get).callee], 'lib.Json.parse');
});

test('callers and callees count a sample once each', () => {
  const {callers, callees, total} = neighbours(all, names.indexOf('app.Web.get'));
  assert.equal(total, 8);
  assert.deepEqual(named(names, callers), {'lib.Server.run': 8, 'app.Web.get': 6});
  assert.deepEqual(named(names, callees), {'app.Web.get': 6, 'lib.Json.parse': 6});
});

test('what stands out in a range is rare outside it', () => {
  const late = selectionOf(profile, {from: '.8'});
  assert.deepEqual(named(names, excessOf(late, sumOwn(late))), {'Main.main': 20});
});

test('each node of a tree is its own samples and its children', () => {
  for (const [inverted, threads] of [[false, '0'], [true, '0'], [false, '1']]) {
    const tree = new CallTree(selectionOf(profile, {threads}), inverted);
    const selves = node => (node.parent ? tree.selfOf(node) : 0) + tree.childrenOf(node).reduce((sum, child) => sum + selves(child), 0);
    assert.equal(selves(tree.root), 29);
  }
});

test('the first few are those that sorting all would give', () => {
  const list = Array.from({length: 500}, (_, i) => i * 7919 % 503);
  assert.deepEqual(firstFew(list, 9, (a, b) => a - b), [...list].sort((a, b) => a - b).slice(0, 9));
});
