import assert from 'node:assert/strict';
import {test} from 'node:test';
import {figuresOf, fileName, whyRefused} from '../../main/resources/io/stackweave/spring/internal/page/words.js';

test('a file is named after the service and the time, whatever the service is called', () => {
  const capture = {event: 'cpu', id: 3, start: '2026-01-31T12:00:05Z'};
  assert.equal(fileName('shop', capture, 'json'), 'shop-cpu-3-20260131-120005.json');
  assert.equal(fileName('Café / EU', capture, 'txt'), 'Café_EU-cpu-3-20260131-120005.txt');
  assert.equal(fileName('', capture, 'txt'), 'stackweave-cpu-3-20260131-120005.txt');
});

test('each figure has a word', () => {
  assert.equal(figuresOf({event: 'lock', state: 'finished', summary: '10.0 s, 1,200 s, 5 ms lost'}),
    'Covers 10.0 s, 1,200 s of waiting, 5 ms lost');
  assert.equal(figuresOf({event: 'cpu', state: 'running', summary: '40% of 30.0 s, 12 samples'}), 'Done 40% of 30.0 s, 12 samples');
});

test('a route that Spring does not have means read-only, and a capture that is gone says so', () => {
  assert.match(whyRefused('POST', 404, {status: 404, error: 'Not Found'}), /read-only/);
  assert.equal(whyRefused('POST', 404, {error: 'Capture 3 was evicted'}), 'Capture 3 was evicted');
});
