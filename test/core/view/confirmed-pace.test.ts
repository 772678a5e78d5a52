import { ConfirmedPace, Yardstick } from '../../../core/view/confirmed-pace';
import { Random } from '../../../lib/random';

/** The confirmed ratio of two invokers' paces, and its standard deviation, after 2,000 calls. */
function learn(timeMsOn, functionOn) {
  const random = new Random('paces');
  const paces = [new ConfirmedPace(), new ConfirmedPace()];
  const yardsticks = [new Yardstick(), new Yardstick()];
  for (let call = 0; call < 2000; call++) {
    const invoker = random.index(2);
    paces[invoker].observe(yardsticks[functionOn(invoker)], timeMsOn(invoker, random), 0);
  }
  return { ratio: Math.exp(paces[1].mean - paces[0].mean), deviation: paces[1].variance ** 0.5 };
}

test('a function that runs on both shows which is slower', () => {
  const { ratio, deviation } = learn(
    (on, random) => 100 * (1 + on) * random.logNormal(0.1),
    () => 0,
  );
  expect(ratio).toBeCloseTo(2, 0);
  expect(deviation).toBeLessThan(0.07);
});

test('functions that each stay on one show nothing, however their times wander', () => {
  let calls = 0;
  const wandering = (on, random) => (on ? 100 + calls++ : 100) * random.logNormal(1);
  expect(learn(wandering, (on) => on)).toEqual({ ratio: 1, deviation: 0.3 });
});
