import { MAX_WINDOWS } from '../../../core/protocol/experiment';
import {
  addToCell,
  BINS,
  blockOf,
  cellText,
  firstWindowOf,
  parseCell,
} from '../../../core/protocol/experiment-blocks';

test('64 blocks of whole pairs cover all windows', () => {
  const windows = Array.from({ length: MAX_WINDOWS }, (_, window) => window);
  const blocks = windows.map(blockOf);
  const firsts = windows.filter((window) => blocks[window] !== blocks[window - 1]);
  expect(firsts).toEqual(Array.from({ length: 64 }, (_, block) => firstWindowOf(block)));
  expect(firsts.slice(14, 19)).toEqual([28, 30, 32, 36, 40]);
  expect(firstWindowOf(64)).toBe(MAX_WINDOWS);
});

test('times outside the bins count in the first and the last', () => {
  const stored = [];
  for (const fctMs of [0, 0.4, 1e9]) addToCell(stored, { fctMs, isTimed: true, isCold: fctMs > 1 });
  const { callsFromBin, ...counts } = parseCell('', cellText(stored));
  expect(counts).toEqual({ calls: 3, totalFctMs: 1e9, timedCalls: 3, coldStarts: 1 });
  expect([callsFromBin.length, callsFromBin[1], callsFromBin.at(-1)]).toEqual([BINS, 1, 1]);
});

test.each(['[1,', '{}', '[9,0,0]', '[9,0,0,0]', '[9,0,0,-1,2]', '[9,0,0,"1"]', '[9,1,2,1]'])(
  'the cell %s is refused',
  (text) => expect(() => parseCell('here', text)).toThrow('damaged at here'),
);
