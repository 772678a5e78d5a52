import { areOnlyStemCells, checkShape } from '../../../live/compare/invoker-shape';
import { SMALL_TESTBED } from '../../support/real-runs';

const small = { count: 1, memoryMb: 128 };
const large = { count: 1, memoryMb: 256 };

function check(ofScenario, ofTestbed, memoryMb = 512) {
  const scenario = { ...SMALL_TESTBED, platform: { stemCells: ofScenario } };
  return () => checkShape(scenario, { count: 2, memoryMb, stemCells: ofTestbed });
}

test("the scenario's invokers and stem cells must be the testbed's, in any order", () => {
  expect(check([large, small, { count: 0, memoryMb: 512 }], [small, large])).not.toThrow();
  expect(check([], [], 1024)).toThrow('has 2 invokers of 1024 MB');
  expect(check([large], [])).toThrow(/are none, .* are 1x256; .* WHISKRANK_STEM_CELLS/);
  expect(check([], [large])).toThrow(/are 1x256, .* are none/);
  expect(check([{ ...large, reactive: {} }], [large])).toThrow('fixed count');
});

const cell = { name: 'wskwhiskrank_0_1_prewarm_nodejs20', state: 'running' };

test.each([
  ['each has its stem cell', [cell, cell], true],
  ['one is missing', [cell], false],
  ['one was taken and replaced', [cell, cell, cell], false],
  ['one was taken and has been paused', [cell, { ...cell, state: 'paused' }], false],
  ["an action's container is left", [cell, { ...cell, name: 'wskwhiskrank_0_2_guest_f' }], false],
])('whether two invokers are empty when %s', (_, containers, isEmpty) => {
  expect(areOnlyStemCells(containers, { count: 2, stemCells: [large] })).toBe(isEmpty);
});
