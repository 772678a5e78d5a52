import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunFolder } from '../../../training/runner/run-folder';
import { curveRecordOf, CURVES_FILE } from '../../../training/runner/tensorboard';
import { scratchFolder } from '../../support/cli';

const scratch = scratchFolder();
const LINE = { v: 1, episode: 64, meanFctMs: 1500, workload: 3, update: { entropy: 0.5, x: null } };

test("a record is what TensorBoard's own writer makes of the line's measures", () => {
  expect(curveRecordOf(LINE, 2000).toString('hex')).toBe(
    '36000000000000004f578cef09000000000000004010402a290a100a096d65616e4663744d73150080bb440a150a0e7570646174652f656e74726f7079150000003f6ac0c5ca',
  );
});

test('the curves of a resumed run drop what came after its checkpoint', () => {
  const run = { preset: 'whiskrank', scenario: 'paper', arrivals: 'synthetic', seed: 1 };
  const folder = new RunFolder(scratch, run);
  const curves = () => readFileSync(join(scratch, CURVES_FILE), 'latin1');
  const optimiser = { steps: 0, firstMoment: [], secondMoment: [] };
  folder.claim({});
  folder.dropEarlierRun();
  folder.logEpisode({ episode: 1, meanFctMs: 1, kept: 1 });
  folder.saveCheckpoint({
    rounds: 1,
    episodes: 1,
    parameters: [],
    averaged: [],
    optimiser,
    best: null,
  });
  folder.logEpisode({ episode: 2, meanFctMs: 1, dropped: 1 });
  expect(curves()).toMatch(/kept.*dropped/s);
  new RunFolder(scratch, run).claim({ resume: true });
  expect([curves().includes('kept'), curves().includes('dropped')]).toEqual([true, false]);
});
