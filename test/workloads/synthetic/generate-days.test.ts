import { readServiceTrace } from '../../../workloads/service/read-service-trace';
import type { ServiceTrace } from '../../../workloads/service/service-trace';
import fittedFigures from '../../../workloads/synthetic/azure-2019-days.json';
import { dayMeasures } from '../../../workloads/synthetic/day-measures';
import { fitDays } from '../../../workloads/synthetic/fit-days';
import { syntheticTrace } from '../../../workloads/synthetic/generate-days';
import { describeWithSharedData, sharedData } from '../../support/shared-data';

const SETTINGS = { functions: 1500, seed: 1 };
const daysOf = ({ functions }: ServiceTrace) => functions.map(({ series }) => series);

test('it makes whole days, and more functions leave the first ones as they were', () => {
  const [few, more] = [3, 5].map((functions) => syntheticTrace(1500, { functions, seed: 1 }));
  expect(few.minutes).toBe(2880);
  expect(more.functions.slice(0, 3)).toEqual(few.functions);
  expect(daysOf(more).every(({ minutes }) => minutes.at(-1)! >= 1440)).toBe(true);
});

describeWithSharedData('the generator of days and the training data', () => {
  test('its figures are their fit, and its days resemble theirs', async () => {
    const real = daysOf(await readServiceTrace(sharedData('train'), SETTINGS, () => {}));
    expect(fitDays(real)).toEqual(fittedFigures);
    const made = dayMeasures(daysOf(syntheticTrace(1440, SETTINGS)));
    const far = Object.entries(dayMeasures(real)).filter(
      ([name, value]) => Math.abs(made[name] / value - 1) > 0.4,
    );
    expect(far).toEqual([]);
  }, 120_000);
});
