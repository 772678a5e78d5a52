import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readServiceTrace } from '../../../workloads/service/read-service-trace';
import { digestsOf, workloadInputs } from '../../../workloads/workload-inputs';
import { refusalOf, scratchFiles } from '../fixtures';
import { savedAs } from '../traces/saved-as';

const scratch = scratchFiles();
let folders = 0;

function folderOf(files: Record<string, string | Buffer>): string {
  const folder = `trace-${folders++}`;
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(scratch.path, folder, name, '..'), { recursive: true });
    scratch.write(text, join(folder, name));
  }
  return join(scratch.path, folder);
}

async function read(path: string, functions = 100, seed = 1) {
  const notices: string[] = [];
  const trace = await readServiceTrace(path, { functions, seed }, (text) => notices.push(text));
  const byName = Object.fromEntries(trace.functions.map((one) => [one.name, one]));
  return { ...trace, byName, notices: notices.join('\n') };
}

const CALLS = 'HashOwner,HashApp,HashFunction,Trigger,1,2,3\no,a,f,http,1,0,2\no,b,g,timer,0,5,0';
const DURATIONS =
  'HashOwner,HashApp,HashFunction,Average,Count,Minimum,Maximum,percentile_Average_0,percentile_Average_100\n' +
  'o,b,g,70,5,1,99,10,90\no,other,f,999,9,1,9,1,9\no,a,f,30,3,1,50,20,40';
const MEMORY = 'HashOwner,HashApp,SampleCount,AverageAllocatedMb\no,b,9,300\no,a,9,150';
const JOINED =
  'HashOwner_x,HashApp,HashFunction,Trigger,1,2,3,Average,percentile_Average_0,percentile_Average_100,AverageAllocatedMb,AverageAllocatedMb_pct1\n' +
  'o,a,f,http,1,0,2,30,20,40,150,1\no,b,g,timer,0,5,0,70,10,90,300,1\no,c,h,queue,1,1,1,,,,NaN,';
const percentiles = (least: number, most: number) => [
  { share: 0, runMs: least },
  { share: 1, runMs: most },
];
const DESCRIBED = {
  f: { isTimer: false, memoryMb: 150, runTimes: { meanMs: 30, percentiles: percentiles(20, 40) } },
  g: { isTimer: true, memoryMb: 300, runTimes: { meanMs: 70, percentiles: percentiles(10, 90) } },
};

describe('Azure 2019', () => {
  test.each(savedAs)('joins its companions by their ids, %s', async (_, save) => {
    const files = { 'i.csv': save(CALLS), 'd.csv': save(DURATIONS), 'm.csv': save(MEMORY) };
    const { functions } = await read(folderOf(files));
    const byName = Object.fromEntries(functions.map((one) => [one.name!.toLowerCase(), one]));
    expect(byName).toMatchObject(DESCRIBED);
  });

  test('one joined file gives the same, and may have gaps', async () => {
    const { byName } = await read(scratch.write(JOINED));
    expect(byName).toMatchObject({ ...DESCRIBED, h: { runTimes: undefined, memoryMb: undefined } });
  });

  test('a bad duration is refused with its line and column', async () => {
    const path = scratch.write(JOINED.replace(',70,', ',7o,'));
    expect(await refusalOf(read(path))).toMatch(/line 3, column "Average".*"7o"/);
  });

  test("a day's file takes that day's companions, and says when it cannot tell", async () => {
    const folder = folderOf({
      'invocations.d02.csv': CALLS,
      'durations.d01.csv': DURATIONS.replace(',30,', ',31,'),
      'durations.d02.csv': DURATIONS,
      'memory.d01.csv': MEMORY,
      'memory.d03.csv': MEMORY,
    });
    const { byName, notices } = await read(join(folder, 'invocations.d02.csv'));
    expect(byName.f).toMatchObject({ runTimes: { meanMs: 30 }, memoryMb: undefined });
    expect(notices).toMatch(/none of the 2 files of memory use/);
  });

  test('days follow each other, and files of other functions lie side by side', async () => {
    const { byName, minutes } = await read(
      folderOf({
        'day2a.csv': 'HashFunction,1,2\nf,1,0',
        'day2b.csv': 'HashFunction,1,2\ng,0,2',
        'day10a.csv': 'HashFunction,1,2\nf,0,3',
        'day10b.csv': 'HashFunction,1,2\ng,4,0',
      }),
    );
    expect(minutes).toBe(4);
    expect([...byName.f.series.minutes, ...byName.f.series.counts]).toEqual([0, 3, 1, 3]);
    expect([...byName.g.series.minutes, ...byName.g.series.counts]).toEqual([1, 2, 2, 4]);
  });

  test('equal series are duplicates only under made-up ids', async () => {
    const header = 'HashOwner,HashApp,HashFunction,1,2\n';
    const madeUp = { 'a.csv': `${header}x,x,x,1,1\ny,y,y,1,1`, 'b.csv': `${header}x,x,x,2,0` };
    expect(await read(folderOf(madeUp))).toMatchObject({ allFunctions: 2, minutes: 2 });
    expect((await read(scratch.write(`${header}o,a,x,1,1\no,a,y,1,1`))).allFunctions).toBe(2);
  });

  test("a sample depends on its seed, and not on the rows' order", async () => {
    const rows = Array.from({ length: 60 }, (_, row) => `f${row},1,${row}`);
    const names = async (lines: string[], seed: number) =>
      Object.keys(
        (await read(scratch.write(['HashFunction,1,2', ...lines].join('\n')), 5, seed)).byName,
      );
    const sample = await names(rows, 1);
    expect(sample).toHaveLength(5);
    expect(await names([...rows].reverse(), 1)).toEqual(sample);
    expect(await names(rows, 2)).not.toEqual(sample);
  });

  test.each(['service', undefined])('companions count in the inputs of %s', async (scenario) => {
    const folder = folderOf({ 'invocations.csv': CALLS, 'memory.csv': MEMORY });
    const choice = { scenario, trace: join(folder, 'invocations.csv') };
    const before = await digestsOf(choice);
    const memory = scratch.write(MEMORY.replace('300', '301'), `trace-${folders - 1}/memory.csv`);
    expect(await workloadInputs(choice)).toContain(memory);
    expect((await digestsOf(choice)).trace).not.toBe(before.trace);
  });
});

test.each(['', 'requests_minute', 'requests_minute/day_000.csv'])(
  "Huawei's run times and limits are found from %j, by function and time",
  async (below) => {
    const folder = folderOf({
      'requests_minute/day_000.csv': 'day,time,0,1\n0,600,2,\n0,660,,1\n0,720,4,1',
      'function_delay_minute/day_000.csv': 'day,time,1,0\n0,660,7.5,\n0,720,8,3',
      'memory_limit_minute/day_000.csv': 'day,time,0,1\n0,600,400,\n0,660,,1900\n0,720,900,1900',
    });
    const { byName } = await read(join(folder, below));
    expect([...byName[0].series.runsMs!, byName[0].podMemoryMb]).toEqual([NaN, 3, 900]);
    expect([...byName[1].series.runsMs!, byName[1].podMemoryMb]).toEqual([7.5, 8, 1900]);
  },
);

test.each([
  'app,func,end_timestamp,duration\na,f,72,2\na,f,10.5,0.5',
  'function,time_s,duration_ms\nf,70,2000\nf,10,500',
])('a row for each call gives each its time and its run time: %j', async (text) => {
  const { series } = (await read(scratch.write(text))).byName.f;
  expect([...series.minutes, ...series.offsetsUs!]).toEqual([0, 1, 0, 0]);
  expect([...series.runsMs!]).toEqual([500, 2000]);
});

test.each([
  [{ 'a.csv': CALLS, 'b.csv': 'function,time_s\nf,1' }, /pass one kind/],
  [{ 'a.csv': 'HashFunction,1,2\nf,0,0' }, /has no call/],
  [{ 'a.csv': DURATIONS }, /not their arrivals/],
  [{ 'a.csv': 'function,time_s\nf,1\nf,90000000' }, /look for a wrong time/],
])('%j is refused', async (files, message) => {
  expect(await refusalOf(read(folderOf(files)))).toMatch(message);
});
