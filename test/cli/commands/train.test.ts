import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CLI_ARGUMENTS, REPOSITORY, scratchFolder, whiskrank } from '../../support/cli';
import { eventually } from '../../../benchmarks/support/eventually';

const out = join(scratchFolder(), 'run');

test('trains a model that evaluate runs, and keeps it from a second run', async () => {
  const args = ['train', '--preset', 'paper', '--episodes', '3', '--out', out, '--json'];
  const result = JSON.parse((await whiskrank(args)).stdout);
  expect(result).toMatchObject({ parameters: 2818, episodes: 3, seconds: expect.any(Number) });
  const episodeLog = readFileSync(join(out, 'episodes.jsonl'), 'utf8');
  expect(episodeLog.trimEnd().split('\n')).toHaveLength(3);

  const second = await whiskrank([...args, '--seed', '2']);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/exists.*--overwrite/) });
  expect(readFileSync(join(out, 'episodes.jsonl'), 'utf8')).toBe(episodeLog);

  const evaluation = ['evaluate', '--policy', result.model, '--episodes', '1', '--json'];
  const [summary] = JSON.parse((await whiskrank(evaluation)).stdout).policies;
  expect(readFileSync(result.card, 'utf8')).toContain(summary.model);
});

test('a run in two processes is killed, resumed in one, and gives a model that can hold', async () => {
  const folder = `${out}-rounds`;
  const args = ['train', '--scenario', 'test/cli/commands/tiny.yaml', '--out', folder];
  const child = spawn(process.execPath, [...CLI_ARGUMENTS, ...args, '--processes', '2'], {
    cwd: REPOSITORY,
  });
  // The workers share its output, so that closes only when they have ended too.
  const closed = once(child, 'close');
  child.stdout.resume();
  child.stderr.resume();
  try {
    await eventually(() => statSync(join(folder, 'checkpoint.json')));
    // Stopped, so that it cannot finish before the second run has started.
    child.kill('SIGSTOP');
    expect(await whiskrank([...args, '--resume'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`another run (process ${child.pid} `),
    });
  } finally {
    child.kill('SIGKILL');
  }
  await closed;

  const { episodes } = JSON.parse(readFileSync(join(folder, 'checkpoint.json'), 'utf8')).state;
  const resumed = ['--resume', '--processes', '1', '--episodes', `${episodes + 5}`, '--json'];
  const result = JSON.parse((await whiskrank([...args, ...resumed])).stdout);
  expect(result.episodes).toBe(episodes + 5);
  expect(readdirSync(folder).filter((name) => name.endsWith('.lock'))).toEqual([]);
  const evaluation = ['evaluate', '--policy', `${result.model}-hold`, '--episodes', '1'];
  expect(await whiskrank(evaluation)).toMatchObject({ code: 0 });
}, 120_000);

test('--hours alone ends a run, with a model', async () => {
  const args = ['train', '--scenario', 'test/cli/commands/tiny.yaml', '--out', `${out}-timed`];
  const { stdout } = await whiskrank([...args, '--hours', '0.0001', '--processes', '1', '--json']);
  expect(statSync(JSON.parse(stdout).model).size).toBeGreaterThan(0);
});

test('a model that cannot hold is refused for holding', async () => {
  expect(await whiskrank(['evaluate', '--policy', 'faasrank-hold'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no output for holding'),
  });
});
