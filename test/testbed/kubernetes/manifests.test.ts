import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAgentSettings } from '../../../agent/settings';
import { readCollectorConfig } from '../../../collector/config';
import { readSidecarSettings } from '../../../collector/sidecar/settings';
import { readSelectorSettings } from '../../../selection/service/settings';
import { REPOSITORY } from '../../support/cli';
import { ownContainer, ownManifests, variablesOf } from './manifests';

const REFERENCES = { url: 'redis://:0a1b@whiskrank-redis:6379', 'metadata.name': 'ow-invoker-0' };

test("the agent takes each of its manifest's variables, and listens on the probed port", () => {
  const agent = ownContainer('agent.yaml', 'agent');
  const variables = variablesOf(agent, REFERENCES);
  const settings = readAgentSettings(variables);
  // A reader drops a name that it does not know.
  expect(Object.keys(settings)).toEqual(expect.arrayContaining(Object.keys(variables)));
  expect(settings).toMatchObject({
    WHISKRANK_REDIS_URL: REFERENCES.url,
    WHISKRANK_HTTP_HOST: '0.0.0.0',
    WHISKRANK_HTTP_PORT: agent.ports![0]!.containerPort,
  });
});

test("the selector takes each of its manifest's variables, and its Service leads to it", () => {
  const selector = ownContainer('selector.yaml', 'selector');
  const variables = variablesOf(selector, REFERENCES);
  const settings = readSelectorSettings(variables);
  expect(settings).toMatchObject({ ...variables, WHISKRANK_SELECTOR_HOST: '0.0.0.0' });
  const port = settings.WHISKRANK_SELECTOR_PORT;
  expect(selector.ports).toMatchObject([{ containerPort: port }]);

  const [service, policy, deployment] = ownManifests('selector.yaml');
  const { metadata, spec } = deployment!.spec.template;
  expect(service!.spec).toEqual({ selector: metadata.labels, ports: [{ port }] });
  expect(policy!.spec).toMatchObject({
    podSelector: { matchLabels: metadata.labels },
    ingress: [{ ports: [{ port }] }],
  });
  // Kubernetes would otherwise describe that Service in a variable that the selector refuses.
  expect(spec).toMatchObject({ enableServiceLinks: false });
});

test("the sidecar takes each of its patch's variables", () => {
  const sidecar = ownContainer('invoker-patch.yaml', 'whiskrank-collector');
  const variables = variablesOf(sidecar, REFERENCES);
  expect({ ...readCollectorConfig(variables), ...readSidecarSettings(variables) }).toMatchObject(
    variables,
  );
});

test("the plugin reads each variable of the controller's patch", () => {
  const file = join(REPOSITORY, 'openwhisk-patch/bridge/src/main/resources/reference.conf');
  const read = [...readFileSync(file, 'utf8').matchAll(/\$\{\?(\w+)\}/g)].map(([, name]) => name);
  const given = Object.keys(variablesOf(ownContainer('controller-patch.yaml', 'controller')));
  expect(given).toContain('WHISKRANK_REDIS_URL');
  expect(read).toEqual(expect.arrayContaining(given));
});
