import { ReturnCentring } from '../../../training/paper/return-centring';
import { returnsInSeconds } from '../../../training/paper/returns';

test('a return is minus the call-seconds still to come', () => {
  // In flight: one call from 0 to 1 s, two to 3 s, one to 4 s, none to 6 s, one to 6.5 s.
  const calls = [
    { arrivedMs: 1000, fctMs: 2000 },
    { arrivedMs: 0, fctMs: 4000 },
    { arrivedMs: 6000, fctMs: 500 },
  ];
  expect(Array.from(returnsInSeconds([0, 1000, 6000], calls))).toEqual([-6.5, -5.5, -0.5]);
});

test('centring compares each return with the same decision in earlier episodes', () => {
  const centring = new ReturnCentring();
  const centre = (...returns) => centring.centre(Float64Array.from(returns));
  expect(centre(-100, -10)).toBeUndefined();
  expect(Array.from(centre(-98, -12))).toEqual([1, -1]);
  expect(Array.from(centre(-99, -11))).toEqual([0, 0]);
});
