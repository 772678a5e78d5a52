import { drainReportSchema, drainsSchema, phaseAt } from '../../../core/protocol/drains';
import { streamEventSchema } from '../../../core/protocol/events';
import vectors from '../../vectors/protocol.json';

const { key, badKeys, report, event } = vectors.drains;

test('reads what the plugin writes, whole', () => {
  expect(drainReportSchema.array().parse(report)).toEqual(report);
  for (const vector of [event, vectors.fromControllerByStandingAnswer.placed]) {
    expect(streamEventSchema.parse(vector)).toEqual(vector);
  }
});

test('agrees with the plugin on the key, and on the phases that it has reached', () => {
  const { invokers } = drainsSchema.parse(key);
  const phasesAfter = (ms) => invokers.map((drain) => phaseAt(drain, drain.sinceMs + ms));
  expect(phasesAfter(1000)).toEqual(report.map(({ phase }) => phase));
  expect(phasesAfter(60_000)).toEqual([undefined, 'drained', 'drained', 'drained']);
  expect(badKeys.filter((bad) => drainsSchema.safeParse(bad).success)).toEqual([]);
});
