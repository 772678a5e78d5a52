import { readRecordedTrace, readTrace } from '../../../workloads/traces/read-trace';
import { refusalOf, scratchFiles } from '../fixtures';
import { savedAs } from './saved-as';

const folder = scratchFiles();
/** Three calls, the later ones after 30 and 90 seconds. */
const STARTS = { resize: [0, 1.5], notify: [0.5] };

async function startsIn(text: string | Buffer): Promise<Record<string, number[]>> {
  const { startsByName } = await readRecordedTrace(folder.write(text));
  return Object.fromEntries([...startsByName].map(([name, at]) => [name.toLowerCase(), at]));
}

function logOf(header: string, [a, b, c]: readonly string[]): string {
  return `${header}\nresize,${a}\nnotify,${b}\nresize,${c}`;
}

test.each(savedAs)('a row is a call, %s', async (_, save) => {
  const text = logOf('func_name,invoke_time_ms', ['10.5', '30010.5', '90010.5']);
  expect(await startsIn(save(text))).toEqual(STARTS);
});

test.each([
  ['name,time_s', '5', '35', '95'],
  ['Function Name,Start (ms)', '0', '30000', '90000'],
  ['action,arrivalMin', '1', '1.5', '2.5'],
  ['function,timestamp', '1736067601.1', '1736067631.1', '1736067691.1'],
  ['function,timestamps', '1736067601100', '1736067631100', '1736067691100'],
  ['function,ts', '1736067601000000', '1736067631000000', '1736067691000000'],
  ['function,ts', '1736067601000000000', '1736067631000000000', '1736067691000000000'],
  ['model,created', '2025-01-05 23:59:01', '2025-01-05 23:59:31', '2025-01-06 00:00:31'],
  ['name,time', '2025-01-05T09:00:00Z', '2025-01-05T14:30:30+05:30', '2025-01-05T05:31:30-0330'],
  ['name,time', '31.01.2025 23:59', '31.01.2025 23:59:30', '01.02.2025 00:00:30'],
  ['name,time', '12/01/2025 23:59:00', '12/01/2025 23:59:30', '13/01/2025 00:00:30'],
  ['name,time', '1/12/25 11:59:00 PM', '1/12/25 11:59:30 PM', '1/13/25 12:00:30 AM'],
  ['name,time', '01/02/2025 09:00:00', '01/02/2025 09:00:30', '01/02/2025 09:01:30'],
  ['name,time', '5 Jan 2025 09:00', '"Jan 5, 2025 @ 09:00:30.000"', '"Sun, 05 Jan 2025 09:01:30"'],
  ['name,date,time', '2025-01-05,23:59:00', '2025-01-05,23:59:30', '2025-01-06,00:00:30'],
  ['function,end,duration_s', '12,2', '40,0', '100.5,0.5'],
  ['function,end_time,duration_ms', '1736067602,2000', '1736067630,0', '1736067691,1000'],
  ['function,start_s,end_s,count', '0,7,1', '30,31,1', '90,99,1'],
  ['function,arrival_s,start_s', '0,7', '30,31', '90,99'],
])('reads %s with %s', async (header, ...times) => {
  expect(await startsIn(logOf(header, times))).toEqual(STARTS);
});

test.each(['count', 'value', 'Sum'])(
  'a series of counts in the column %s is refused',
  async (name) => {
    const text = `time_s,function,${name}\n0,f,120\n60,f,300`;
    await expect(startsIn(text)).rejects.toThrow(/a row with a name and a time is one call/);
  },
);

test('tells functions of one name apart by their namespace, and says what it took', async () => {
  const text = 'namespace,package,action,time_s\na,,f,0\nb,,f,60\na,,f,61';
  const { windows, notices } = await readTrace(folder.write(text), { minutes: 2, maxCalls: 9 });
  expect(windows.map((window) => window.callsByMinute.join(' ')).sort()).toEqual(['0 1', '1 1']);
  expect(notices).toEqual(['each row is taken for a call of "action" that arrived at "time_s"']);
});

test('keeps the last call of a function that is called "sum"', async () => {
  expect(await startsIn('name,time_s\nsum,0\nsum,60')).toEqual({ sum: [0, 1] });
});

test.each([
  ['numbers with no unit', 'name,time\nf,10', /line 2, column "time".*time_s or time_ms/],
  ['a unit that cannot be', 'name,time_s\nf,1736067601000', /a time in s, as its name says/],
  ['a rounded Unix time', 'name,time\nf,1.73607E+12', /all its digits/],
  ['what may be thousands', 'name,time_ms\nf,450\nf,"61,000"', /line 3.*thousands/],
  ['a day or a month', 'name,time\nf,01/02/2025 9:00\nf,01/03/2025 9:00', /line 3.*year first/],
  ['a day that never was', 'name,time\nf,2025-02-30 09:00', /"2025-02-30 09:00"/],
  ['a date alone', 'name,date\nf,2025-01-05', /with its time of day/],
  ['a time of day alone', 'name,time\nf,09:00:01', /a date with its time of day/],
  [
    'zones on some rows',
    'name,ts\nf,2025-01-05T09:00Z\nf,2025-01-05T09:00',
    /with a zone, as above/,
  ],
  ['a zero among Unix times', 'name,time_ms\nf,1736067601000\nf,0', /a Unix time, as above/],
  ['two times', 'name,timestamp,start\nf,1,2', /"timestamp" or "start"; call the right one/],
  ['two names', 'function,action,time_s\nf,g,2', /"function" or "action"/],
  ['a duration with no unit', 'name,end_s,duration\nf,2,1', /duration_s or duration_ms/],
  ['rows of several calls', 'name,time_s,count\nf,0,12', /column "count".*one call.*"12"/],
  ['a row with no name', 'name,time_s\nf,1\n,1', /line 3, column "name"/],
])('refuses %s', async (_, text, cause) => {
  expect(await refusalOf(startsIn(text))).toMatch(cause);
});

test('gathers the calls of one name from many apps', async () => {
  const rows = Array.from({ length: 20_000 }, (_, app) => `app${app},main,${60 * app},0`);
  const { main } = await startsIn(['app,func,end_timestamp,duration', ...rows].join('\n'));
  expect(main).toEqual(rows.map((_, app) => app));
});

test.each(['Resize', 'resize.', '/resize', 'ｒｅｓｉｚｅ'])(
  '%s beside resize is pointed out',
  async (name) => {
    const { startsByName, notices } = await readRecordedTrace(
      folder.write(`name,time_s\nresize,0\n${name},60`),
    );
    expect(startsByName.size).toBe(2);
    expect(notices).toEqual([expect.stringContaining(`"resize" and "${name}" are taken for two`)]);
  },
);

test("a spreadsheet's day numbers are not offered a unit alone", async () => {
  await expect(startsIn('name,time\nresize,45662.375')).rejects.toThrow(
    "spreadsheet's day numbers",
  );
});
