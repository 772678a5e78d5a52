import { mkdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { readTrace } from '../../../workloads/traces/read-trace';
import { countsCsv, refusalOf, scratchFiles } from '../fixtures';
import { savedAs } from './saved-as';

const folder = scratchFiles();
const SHAPE = { minutes: 3, maxCalls: 100 };
const DURATIONS = 'HashFunction,Average,Count,Minimum,Maximum\nf,1,2,3,4';
const read = (text: string | Buffer) => readTrace(folder.write(text), SHAPE);

async function countsIn(text: string | Buffer): Promise<string[]> {
  return (await read(text)).windows.map((window) => window.callsByMinute.join(' ')).sort();
}

describe('Azure 2019', () => {
  const OFFICIAL = [
    'HashOwner,HashApp,HashFunction,Trigger,1,2,3,4,5,6,7',
    'o,a,f,http,1,0,2,0,0,0,9',
    'o,a,g,timer,5,5,5,5,5,5,5',
    'o,b,h,queue,0,101,0,0,0,4,0',
  ].join('\n');

  test.each(savedAs)('keeps whole, distinct windows that fit, %s', async (_, save) => {
    expect(await countsIn(save(OFFICIAL))).toEqual(['0 0 4', '1 0 2', '5 5 5']);
  });

  test.each([
    ['minute_N', 'HashFunction,minute_1,minute_2,minute_3\nf,4,0,6'],
    ['N_minute', 'HashFunction,1_minute,2_minute,3_minute\nf,4,0,6'],
    ['no ids and a later start', '480,481,482\n4,0,6'],
    ['columns of its own', ',HashApp,1,2,3,total\n0,a,4,0,6,10'],
    ['minutes sorted as text', 'f,10,11,9\nf,0,6,4'],
    ['floats', 'f,1.0,2.0,3.0\nf,4.0,0.00,6E+00'],
    ["pandas's index", 'Unnamed: 0,HashFunction,1,2,3\n0,f,4,0,6'],
    ['numbered rows', '#,HashFunction,1,2,3\n1,f,4,0,6'],
    ['years in its title', 'Report,2023,2024\nHashFunction,1,2,3\nf,4,0,6'],
    ['ids under a name of its own', 'series,1,2,3,4,5\nf,4,0,6,0,0'],
    ['files joined with their headers', 'f,1,2,3\nf,4,0,6\nf,1,2,3\ng,4,0,6'],
  ])('reads a copy with %s', async (_, text) => {
    expect(await countsIn(text)).toEqual(['4 0 6']);
  });

  test.each([
    ['with no label', 'HashFunction,1,2,3\nf,1,0,2\ng,0,3,1\n,1,3,3'],
    ['at the top', 'HashFunction,1,2,3\nTotal,1,3,3\nf,1,0,2\ng,0,3,1'],
    ['at the top with no label', 'HashFunction,1,2,3\n,1,3,3\nf,1,0,2\ng,0,3,1'],
    ['in another language', 'HashFunction,1,2,3\nf,1,0,2\ng,0,3,1\nGesamt,1,3,3'],
    [
      'labelled in a later column',
      'HashApp,HashFunction,1,2,3\na,f,1,0,2\na,g,0,3,1\n,Total,1,3,3',
    ],
    ['where no row has a name', '1,2,3\n1,0,2\n0,3,1\n1,3,3'],
  ])('leaves out a row of totals %s, and says so', async (_, text) => {
    expect(await countsIn(text)).toEqual(['0 3 1', '1 0 2']);
    expect((await read(text)).notices).toEqual([expect.stringMatching(/line \d.*row of totals/)]);
  });

  test('says so when only its numbers make a line the header', async () => {
    expect((await read('series,1,2,3,4,5\nf,4,0,6,0,0')).notices).toEqual([
      expect.stringMatching(/"series" is taken for the header/),
    ]);
  });

  test('leaves out subtotals', async () => {
    const rows = 'f,1,0,0\ng,0,2,0\na Total,1,2,0\nh,0,0,3\ni,4,0,0\nb Total,4,0,3\n,5,2,3';
    expect(await countsIn(`func,1,2,3\n${rows}`)).toEqual(['0 0 3', '0 2 0', '1 0 0', '4 0 0']);
  });

  test('keeps functions that have only the name of totals, or only their counts', async () => {
    const rows = 'total-price,1,0,0\nsum,0,2,0\nf,1,2,0';
    expect(await countsIn(`func,1,2,3\n${rows}`)).toEqual(['0 2 0', '1 0 0', '1 2 0']);
  });

  test('repeats a trace that is shorter than a window, and says so', async () => {
    expect(await countsIn(countsCsv([[1, 2]]))).toEqual(['1 2 1']);
    expect((await read(countsCsv([[1, 2]]))).notices).toEqual([expect.stringContaining('2 min')]);
  });

  test.each([
    ['a word', 'f,1,2,3\n\nf,1,n/a,3', /line 3, column "2".*"n\/a"/],
    ['an empty cell', 'f,1,2,3\nf,1,,3', /line 2, column "2".*""/],
    ['a negative count', 'f,1,2,3\nf,1,-2,3', /"-2"/],
    ['a fraction', 'f,1,2,3\nf,1,2.5,3', /"2.5"/],
    ['what may be a thousand', 'f;1;2;3\nf;1;1.000;3', /plain digits.*"1.000"/],
    ['a count past 32 bits', 'f,1,2,3\nf,1,4294967296,3', /"4294967296"/],
    ['a line cut short', 'f,1,2,3\nf,1,2', /column "3".*line ends/],
    ['a line too long', 'f,1,2,3\nf,1,2,000,3', /5 values.*4 columns/],
    ['a gap in the minutes', 'f,1,2,4\nf,1,2,3', /minute 3 has no column/],
    ['a missing header', 'f,0,0,3\ng,1,2,3', /add a header/],
    ['an odd first minute', 'HashFunction,1 (00:00),2,3,4\nf,9,0,2,1', /column 2, "1 \(00:00\)"/],
    ['an odd last minute', 'HashFunction,1,2,3,4*\nf,9,0,2,1', /column 5, "4\*"/],
    ['an untitled first minute', 'HashFunction,,2,3,4\nf,9,0,2,1', /column 2, "", may be a minute/],
    ['an untitled first minute of an excerpt', 'HashFunction,,481,482\nf,9,0,2', /may be a minute/],
    ['a first minute titled NaN', 'HashFunction,NaN,481,482\nf,9,0,2', /"NaN", may be a minute/],
    ['a row with no name', 'func,1,2,3\nf,1,0,2\n,5,5,5', /line 3: this row names no function/],
    [
      'a second header',
      'HashFunction,1,2,3\nf,1,0,2\nHashFunction,4,5,6',
      /line 3: another header/,
    ],
    ["a spreadsheet's error", '1,2,3\n#N/A,0,2\n1,1,1', /line 2, column "1".*"#N\/A"/],
    ['rows that may be minutes', 'timestamp,0,1,2,3,4\n60,1,0,0,0,2', /functions or minutes/],
    ['an unclosed quote', 'f,1,2,3\n"f,1,2,3', /bad CSV/],
    ['no calls', 'f,1,2,3\nf,0,0,0', /no call/],
    ['only windows too busy', 'f,1,2,3\nf,500,0,0\ng,0,400,0', /400 calls.*traffic.calls.max/],
  ])('refuses %s', async (_, text, cause) => {
    expect(await refusalOf(read(text))).toMatch(cause);
  });
});

describe('Azure 2021', () => {
  const HEADER = 'app,func,end_timestamp,duration';
  const CALLS = ['a,f,200.5,100.5', 'b,f,130.0,0', 'a,f,250.25,0.25', 'a,f,640,0', 'a,f,310,0'];

  async function startsIn(text: string | Buffer): Promise<string[]> {
    return (await read(text)).windows.map((window) => window.startMinutes!.join(' ')).sort();
  }

  test.each(savedAs)('starts each call at its end less its duration, %s', async (_, save) => {
    expect(await startsIn(save([HEADER, ...CALLS].join('\n')))).toEqual(['0 2.5', '0.5']);
  });

  test("keeps the same one of two like windows whatever the rows' order", async () => {
    const rows = ['a,f,0,0', 'a,g,15,0', 'a,h,30,0', 'a,i,179,0'];
    const forwards = await startsIn([HEADER, ...rows].join('\n'));
    expect(forwards).toHaveLength(2);
    expect(await startsIn([HEADER, ...rows.reverse()].join('\n'))).toEqual(forwards);
  });

  test('takes no row with decimal commas for a header', async () => {
    const text = 'end_timestamp;app;func;duration\n12,5;a;f;0,3\n200;a;g;0';
    expect(await startsIn(text)).toContain('0');
  });

  test('keeps a function that is called "sum"', async () => {
    const text = 'func,end_timestamp,duration\nsum,0,0\nsum,60,0\nf,179,0\nTotal,239,0';
    expect(await startsIn(text)).toEqual(['0 1', expect.stringMatching(/^2\.9/)]);
  });

  test('repeats a trace that is shorter than a window', async () => {
    expect(await startsIn(`${HEADER}\na,f,0,0\na,f,90,0`)).toEqual(['0 1.5 2']);
  });

  test.each([
    ['a missing column', 'app,func,end_timestamp\na,f,1', /no column "duration"/],
    ['a column given twice', `${HEADER},duration\na,f,1,1,2`, /same name/],
    ['a date', `${HEADER}\na,f,2021-01-31,1`, /line 2, column "end_timestamp"/],
    ['epoch milliseconds', `${HEADER}\na,f,1612051200000,1`, /expected seconds/],
    ['a negative duration', `${HEADER}\na,f,5,-1`, /column "duration"/],
    ['a missing id', `${HEADER}\na,,5,1`, /column "func"/],
    ['thousands separators', `${HEADER}\na,f,0.5,0\na,f,"1,234",0`, /line 3.*thousands/],
    ['what may be thousands', `${HEADER}\na,f,5,0\na,f,"1,234",0`, /line 3.*thousands/],
    ['a header alone', HEADER, /no call/],
  ])('refuses %s', async (_, text, cause) => {
    expect(await refusalOf(read(text))).toMatch(cause);
  });
});

describe('files and folders', () => {
  test('reads all the CSV files of a folder as one set, and skips companions', async () => {
    mkdirSync(join(folder.path, 'days'));
    folder.write('f,1,2,3\nf,1,0,0\ng,0,2,0', 'days/1.csv');
    folder.write('f,1,2,3\nf,1,0,0\ng,0,0,3', 'days/2.CSV');
    folder.write(DURATIONS, 'days/durations.csv');
    folder.write('not a trace', 'days/README.md');
    const { windows, notices } = await readTrace(join(folder.path, 'days'), SHAPE);
    expect(windows.map((window) => window.calls).sort()).toEqual([1, 2, 3]);
    expect(notices).toEqual([expect.stringContaining('durations.csv')]);
  });

  test.each([
    ['durations', DURATIONS, /durations, not their arrivals/],
    ['memory use', 'HashApp,SampleCount,AverageAllocatedMb\na,1,2', /memory use, not/],
    ['an empty file', '', /is empty/],
    ['another table', 'name,age\nAda,36', /no trace header/],
    ['counts with no header', 'f1,1,0,2\nf2,0,3,1', /no trace header/],
    [
      'counts with no header that look like minutes',
      'f1,1,2,3,4,5\nf2,0,3,1,0,0',
      /no trace header/,
    ],
    ['rising counts with no header', 'resize,1,2,3\nnotify,0,3,1', /no trace header/],
    [
      'data that looks like a header, below an unknown one',
      'who,a,b,c,d,e\nf,1,2,3,4,5\ng,0,0,1,0,0',
      /Line 1 has the columns "who", "a", "b", "c", "d", "e". Expected .*HashFunction.*a name/,
    ],
    [
      'a Git LFS pointer',
      'version https://git-lfs.github.com/spec/v1\noid sha256:12ab\nsize 99\n',
      /Git LFS pointer, not the data/,
    ],
    ['one endless line', 'x'.repeat(3 * 2 ** 20), /no trace header/],
    ['binary data', Buffer.from([0x1f, 0x8b, 0x08, 0x00, 0x41]), /not UTF-8 text/],
  ])('refuses %s', async (_, text, cause) => {
    expect(await refusalOf(read(text))).toMatch(cause);
  });

  test('refuses what is absent, packed, too big or holds no CSV file', async () => {
    const refusalAt = (path: string) => refusalOf(readTrace(path, SHAPE));
    const huge = folder.write('f,1,2,3\n');
    truncateSync(huge, 2 ** 30 + 1);
    mkdirSync(join(folder.path, 'empty'));
    expect(await refusalAt(huge)).toMatch(/at most 1024 MB/);
    expect(await refusalAt(join(folder.path, 'absent.csv'))).toMatch(/no such file/);
    expect(await refusalAt(folder.write('x', 'day.csv.xz'))).toMatch(/unpack it/);
    expect(await refusalAt(join(folder.path, 'empty'))).toMatch(/no \.csv file/);
  });
});

test('leaves out the windows that another trace has too', async () => {
  const trace = folder.write(countsCsv([[1, 1, 1, 0, 2, 0]]));
  const other = folder.write(countsCsv([[0, 0, 7, 1, 1, 1]]));
  const { windows, notices } = await readTrace(trace, SHAPE, other);
  expect(windows.map((window) => window.callsByMinute.join(' '))).toEqual(['0 2 0']);
  expect(notices).toEqual(['left out 1 of 2 windows as duplicates']);
  await expect(readTrace(trace, SHAPE, trace)).rejects.toThrow(/every window is in/);
});
