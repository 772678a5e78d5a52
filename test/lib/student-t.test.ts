import { criticalT } from '../../lib/student-t';

test.each([
  [0.95, 1, 12.706],
  [0.95, 2, 4.303],
  [0.95, 3, 3.182],
  [0.99, 10, 3.169],
  [0.999, 3, 12.924],
  [0.999, 23, 3.768],
  [0.95, 200, 1.972],
])('at %f with %i degrees of freedom it is the printed %f', (confidence, degrees, printed) => {
  expect(criticalT(confidence, degrees)).toBeCloseTo(printed, 3);
});
