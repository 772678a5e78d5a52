import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { restartReady } from '../../../live/testbed-services/recheck';

test.each([
  ['is restarted if it runs', [{ service: 'ready', status: 'running' }], ['ready']],
  ['is started if it has exited', [{ service: 'ready', status: 'exited' }], ['ready']],
  ['is left to Compose at the first start', [{ service: 'ready', status: 'created' }], []],
  ['need not exist', [], []],
])('ready %s', async (_title, ready, expected) => {
  const restarted = [];
  await restartReady({
    containers: async () => [{ service: 'invoker', status: 'running' }, ...ready],
    restart: async ({ service }) => void restarted.push(service),
  });
  expect(restarted).toEqual(expected);
});

test('Compose restarts ready after the watched services, and before it asks for its health', () => {
  const { services } = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });
  expect(services.recheck.depends_on.invoker.condition).toBe('service_started');
  expect(services.ready.depends_on.recheck.condition).toBe('service_completed_successfully');
  expect(services.gate.depends_on.ready.condition).toBe('service_healthy');
});
