import { estimatePlacement } from '../../../core/policies/placement-estimate';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../../support/cluster';

test('more calls than are played still slow a new one on an invoker with many cores', () => {
  const cluster = new ScriptedCluster(someInvokers(1, [{ memoryMb: 65_536 }]));
  cluster.view.apply({ ...aSample(0, { cpu_idle: 32_000 }), cores: 32 }, 0);
  cluster.view.demands.restore({
    typical: { runMs: 900, startMs: 100, threads: 1 },
    functions: [],
  });
  const action = anAction();
  for (let call = 0; call < 63; call++) cluster.place(0, action);
  const request = { action, demand: cluster.view.demands.of(action.name), nowMs: 0 };
  const { ownMs, forecast } = estimatePlacement(cluster.invoker(0), request);
  expect(ownMs).toBeCloseTo(2000);
  expect(forecast.startingCalls).toBe(63);
});
