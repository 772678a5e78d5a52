import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readTrace, type Trace } from '../../../workloads/traces/read-trace';
import { describeWithSharedData, sharedData } from '../../support/shared-data';
import { refusalOf, scratchFiles } from '../fixtures';
import { savedAs } from './saved-as';

const folder = scratchFiles();
const SHAPE = { minutes: 3, maxCalls: 100 };
const HEADER = 'day,time,0,1,2,3,4,5,6,7,8';
const ROWS = ['0,0,1,,,,,,,,7', '0,60,,2,,,,,,,', '0,120,3,,,,,,,,1.0'];
const DAY = [HEADER, ...ROWS].join('\n');
const COUNTS = ['0 2 0', '1 0 3', '7 0 1'];

const read = (text: string | Buffer) => readTrace(folder.write(text), SHAPE);
const countsOf = ({ windows }: Trace) => windows.map((one) => one.callsByMinute.join(' ')).sort();

test.each(savedAs)('a column is a function and a blank is no calls, %s', async (_, save) => {
  expect(countsOf(await read(save(DAY)))).toEqual(COUNTS);
});

test.each([
  ['zeros for blanks', DAY.replace(/,(?=,|$)/gm, ',0')],
  ['NaN for blanks', DAY.replace(/,(?=,|$)/gm, ',NaN')],
  ['its rows in another order', [HEADER, ...ROWS.toReversed()].join('\n')],
  ['no column of days', DAY.replace(/^(day|0),/gm, '')],
])('reads a copy with %s', async (_, text) => {
  expect(countsOf(await read(text))).toEqual(COUNTS);
});

test.each([
  ['a missing minute', 'day,time,0\n0,0,1\n0,120,1', /line 3: the time 120 follows 0/],
  ['a minute given twice', 'day,time,0\n0,0,1\n0,0,1', /the time 0 follows 0/],
  ['a row a second', 'day,time,0\n0,0,1\n0,1,1', /every 60 seconds/],
  ['totals with no label', 'day,time,0\n0,0,1\n0,60,1\n,,2', /line 4, column "time"/],
  ['a fraction', 'day,time,0\n0,0,1.53', /line 2, column "0".*count of calls/],
])('refuses %s', async (_, text, cause) => {
  expect(await refusalOf(read(text))).toMatch(cause);
});

describe('a folder for each measure', () => {
  const inSet = (...parts: string[]) => join(folder.path, 'set', ...parts);
  beforeAll(() => {
    for (const measure of ['requests_minute', 'memory_limit_minute']) {
      mkdirSync(inSet(measure), { recursive: true });
    }
    folder.write(DAY, 'set/requests_minute/day_000.csv');
    folder.write('day,time,0\n0,0,9\n0,60,9\n0,120,9', 'set/memory_limit_minute/day_000.csv');
    symlinkSync(inSet('memory_limit_minute', 'day_000.csv'), join(folder.path, 'link.csv'));
  });

  test.each(['.', 'requests_minute', 'requests_minute/day_000.csv'])('reads %s', async (part) => {
    const trace = await readTrace(inSet(part), SHAPE);
    expect([countsOf(trace), trace.notices]).toEqual([COUNTS, []]);
  });

  test.each(['memory_limit_minute', 'memory_limit_minute/day_000.csv', '../link.csv'])(
    'refuses %s',
    async (part) => {
      expect(await refusalOf(readTrace(inSet(part), SHAPE))).toMatch(
        /memory_limit, not their arrivals.*requests_minute/,
      );
    },
  );

  test('says what it assumes of a file that no name explains', async () => {
    expect((await read(DAY)).notices).toEqual([expect.stringMatching(/taken for calls/)]);
  });
});

describeWithSharedData("Huawei's own files", () => {
  test('every active function and every call of the half day is read', async () => {
    const shape = { minutes: 720, maxCalls: Infinity };
    const { windows } = await readTrace(sharedData('huawei2023', 'train'), shape);
    expect(windows).toHaveLength(104);
    expect(windows.reduce((total, { calls }) => total + calls, 0)).toBe(1_749_685_094);
  });
});

test('a column that has lost its number is not dropped, but an index is', async () => {
  expect(await refusalOf(read(DAY.replace('time,0', 'time,')))).toContain(
    'line 2: column 3 has a value',
  );
  expect(countsOf(await read(DAY.replace('day', '').replace('time,0', 'time,０')))).toEqual(COUNTS);
});
