import { withProgress } from '../../../adapters/process/progress';

let written: string;

beforeEach(() => {
  written = '';
  jest.useFakeTimers();
  jest.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((written += text)));
});

afterEach(() => {
  jest.restoreAllMocks();
  jest.useRealTimers();
});

test('gives no time left until a step is done, and then an estimate', async () => {
  await withProgress({ label: 'work', steps: 3, logged: true }, async (step) => {
    jest.advanceTimersByTime(5_000);
    step(0);
    jest.advanceTimersByTime(10_000);
    step(1);
    jest.advanceTimersByTime(10_000);
  });

  const states = new Set(written.match(/\d\/3, \S+ left/g));
  expect([...states]).toEqual(['0/3, ? left', '1/3, 30s left']);
});
