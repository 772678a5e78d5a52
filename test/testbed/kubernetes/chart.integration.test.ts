import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAgentSettings } from '../../../agent/settings';
import { scratchFolder } from '../../support/cli';
import { describeWithTools } from '../describe-with-tools';
import { startApiServer, type ApiServer } from './api-server';
import {
  containerIn,
  FOLDER,
  ownContainer,
  parseManifests,
  variablesOf,
  type Manifest,
} from './manifests';

const SLOW_MS = 300_000;
const CHART = process.env.WHISKRANK_TEST_CHART ?? '';
const RELEASE = [
  ...['ow', CHART, '--namespace', 'default'],
  ...['--values', join(FOLDER, 'values.yaml'), '--set', 'whisk.ingress.apiHostName=localhost'],
];
const CHART_NEEDS = {
  helm: 'command -v helm',
  "the chart's folder in WHISKRANK_TEST_CHART": 'test -n "$WHISKRANK_TEST_CHART"',
};
const folder = scratchFolder();

describeWithTools('the official chart with values.yaml', CHART_NEEDS, () => {
  let chart: Manifest[];
  beforeAll(() => {
    const args = ['template', ...RELEASE, '--set', 'whisk.kafka.topics.prefix=other-'];
    chart = parseManifests(execFileSync('helm', args, { encoding: 'utf8', env: process.env }));
  });

  test('gives the controller the derived image, the plugin and the throttles', () => {
    const controller = containerIn(chart, 'controller');
    const variables = variablesOf(controller);
    expect(controller.image).toBe('whiskrank-controller:ef725a6');
    expect(variables.CONTROLLER_OPTS!.split(' ')).toContain(
      '-Dwhisk.spi.LoadBalancerProvider=org.apache.openwhisk.core.loadBalancer.WhiskRankBalancer',
    );
    // A CONFIG_ variable comes later on the command line, and would win.
    expect(Object.keys(variables).filter((name) => name.includes('_spi_'))).toEqual([]);
    expect(variables.LIMITS_ACTIONS_INVOKES_PERMINUTE).toBe('60000');
    expect(variables.LIMITS_ACTIONS_INVOKES_CONCURRENT).toBe('5000');
  });

  test("lets the invoker's image select the plugin", () => {
    const args = [
      'template',
      ...RELEASE,
      '--set',
      'invoker.imageName=own,invoker.imageTag=ef725a6',
    ];
    const text = execFileSync('helm', args, { encoding: 'utf8', env: process.env });
    const invoker = containerIn(parseManifests(text), 'invoker');
    expect(invoker.image).toBe('own:ef725a6');
    // A variable of the pod would replace the image's.
    expect(variablesOf(invoker)).not.toHaveProperty('CONFIG_whisk_spi_InvokerProvider');
  });

  test('leaves user events on the topic that the agent follows', () => {
    const variables = variablesOf(containerIn(chart, 'invoker'));
    // The chart's prefix is for OpenWhisk's other topics.
    const prefixes = Object.keys(variables).filter((name) => /topics_.*prefix/i.test(name));
    expect(prefixes).toEqual(['CONFIG_whisk_kafka_topics_prefix']);
    const agent = readAgentSettings(variablesOf(ownContainer('agent.yaml', 'agent')));
    expect(agent.WHISKRANK_KAFKA_TOPIC).toBe('events');
  });

  test('has the services that the agent, the sidecar and the selector name', () => {
    const services = chart
      .filter(({ kind }) => kind === 'Service')
      .flatMap(({ metadata, spec }) => spec.ports.map(({ port }) => `${metadata.name}:${port}`));
    const agent = variablesOf(ownContainer('agent.yaml', 'agent'));
    const sidecar = variablesOf(ownContainer('invoker-patch.yaml', 'whiskrank-collector'));
    expect(services).toContain(agent.WHISKRANK_KAFKA_BROKERS);
    expect(services).toContain(new URL(sidecar.WHISKRANK_CONTROLLER_URL!).host);
    const selector = variablesOf(ownContainer('selector.yaml', 'selector'));
    expect(services).toContain(new URL(selector.WHISKRANK_OPENWHISK_URL!).host);
  });

  test('names an invoker as the sidecar does', () => {
    const pod = { 'metadata.name': 'ow-invoker-2' };
    const invoker = containerIn(chart, 'invoker');
    const sidecar = ownContainer('invoker-patch.yaml', 'whiskrank-collector');
    expect(invoker.command!.at(-1)).toMatch(/ --uniqueName \$INVOKER_NAME$/);
    expect(variablesOf(invoker, pod).INVOKER_NAME).toBe('ow-invoker-2');
    expect(variablesOf(sidecar, pod).WHISKRANK_INVOKER_NAME).toBe('ow-invoker-2');
  });
});

const DEFAULT_CLASS = 'storageclass.kubernetes.io/is-default-class';
const OWN_KINDS = 'deployment,service,secret,persistentvolumeclaim,networkpolicy';
const SERVER_NEEDS = Object.fromEntries(
  ['kubectl', 'kube-apiserver', 'etcd'].map((tool) => [tool, `command -v ${tool}`]),
);

describeWithTools('deploy.sh on a real API server', { ...CHART_NEEDS, ...SERVER_NEEDS }, () => {
  let server: ApiServer;
  const deploy = (...args: string[]) => server.run(join(FOLDER, 'deploy.sh'), ...args);
  const kubectl = async (...args: string[]) => (await server.run('kubectl', ...args)).stdout;
  const podSpecs = async (): Promise<Manifest[]> => {
    const text = await kubectl('get', 'statefulset', 'ow-controller', 'ow-invoker', '-o', 'json');
    return JSON.parse(text).items.map(({ spec }: Manifest) => ({ spec }));
  };
  const secret = async (key: string): Promise<string> =>
    atob(await kubectl('get', 'secret', 'whiskrank-redis', '-o', `jsonpath={.data.${key}}`));
  const ownObjects = async (): Promise<string[]> =>
    (await kubectl('get', OWN_KINDS, '-o', 'name'))
      .split('\n')
      .filter((name) => name.includes('whiskrank'));
  const create = (object: object): Promise<string> => {
    writeFileSync(join(folder, 'object.json'), JSON.stringify(object));
    return kubectl('create', '--filename', join(folder, 'object.json'));
  };
  const upgrade = (...args: string[]) =>
    server.run('helm', 'upgrade', ...RELEASE, '--no-hooks', ...args);

  beforeAll(async () => {
    server = await startApiServer(folder);
    // On a cluster, the controller manager and a kubelet make these.
    await kubectl('create', 'serviceaccount', 'default');
    const labels = { 'openwhisk-role': 'invoker', 'kubernetes.io/hostname': 'node1' };
    const node = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'node1', labels } };
    await create(node);
    await create({
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: 'standard', annotations: { [DEFAULT_CLASS]: 'true' } },
      provisioner: 'none',
    });
    await server.run('helm', 'install', ...RELEASE, '--no-hooks');
  }, SLOW_MS);
  afterAll(() => server?.stop());

  test.each([
    [['add', 'default', 'ow'], 'usage'],
    [['add', 'default', 'ow', 'two words'], 'IMAGE'],
    [['add', 'default', 'absent', 'whiskrank:test'], 'no StatefulSet absent-controller'],
  ])('refuses %j and makes nothing', async (args, message) => {
    await expect(deploy(...args)).rejects.toMatchObject({
      stderr: expect.stringContaining(message),
    });
    expect(await ownObjects()).toEqual([]);
  });

  test('refuses a node that its actions could not be kept on', async () => {
    const label = (value: string) =>
      kubectl('label', 'node', 'node1', '--overwrite', `kubernetes.io/hostname=${value}`);
    await label('other');
    const attempt = deploy('add', 'default', 'ow', 'whiskrank:test').finally(() => label('node1'));
    await expect(attempt).rejects.toThrow('node node1 has the label kubernetes.io/hostname=other');
    expect(await ownObjects()).toEqual([]);
  });

  test("refuses a cluster that would leave Redis's claim unbound", async () => {
    const mark = (value: boolean) =>
      kubectl('annotate', 'storageclass', 'standard', '--overwrite', `${DEFAULT_CLASS}=${value}`);
    await mark(false);
    const attempt = deploy('add', 'default', 'ow', 'whiskrank:test').finally(() => mark(true));
    await expect(attempt).rejects.toThrow('no default StorageClass');
    expect(await ownObjects()).toEqual([]);
  });

  test(
    'refuses a release whose values have replaced the plugin',
    async () => {
      await upgrade('--set', 'controller.options=-Dother=1');
      const attempt = deploy('add', 'default', 'ow', 'whiskrank:test').finally(() => upgrade());
      await expect(attempt).rejects.toThrow('does not select the plugin');
      expect(await ownObjects()).toEqual([]);
    },
    SLOW_MS,
  );

  test(
    'adds WhiskRank, which outlasts a repeat and an upgrade, and removes it without a trace',
    async () => {
      const before = await podSpecs();
      // The server refuses an unknown field in a manifest, and warns of one in a patch.
      const { stdout, stderr } = await deploy('add', 'default', 'ow', 'whiskrank:test');
      expect(stderr).toBe('');
      const password = await secret('password');
      expect(password).toMatch(/^[\da-f]{48}$/);
      expect(stdout).not.toContain(password);
      expect(await secret('url')).toBe(`redis://:${password}@whiskrank-redis:6379`);
      expect(await ownObjects()).toHaveLength(8);
      const selector = await kubectl('get', 'deployment', 'whiskrank-selector', '-o', 'json');
      expect(containerIn([JSON.parse(selector)], 'selector')).toMatchObject(
        ownContainer('selector.yaml', 'selector'),
      );

      const expectPatched = async (): Promise<void> => {
        const pods = await podSpecs();
        const references = { url: 'the URL', 'spec.nodeName': 'the node' };
        expect(variablesOf(containerIn(pods, 'controller'), references)).toMatchObject({
          WHISKRANK_REDIS_URL: 'the URL',
          PORT: '8080',
        });
        expect(variablesOf(containerIn(pods, 'invoker'), references)).toMatchObject({
          CONFIG_whisk_kubernetes_userPodNodeAffinity_value: 'the node',
          WHISKRANK_REDIS_URL: 'the URL',
          PORT: '8080',
        });
        expect(containerIn(pods, 'whiskrank-collector')).toMatchObject(
          ownContainer('invoker-patch.yaml', 'whiskrank-collector'),
        );
      };
      await expectPatched();
      await deploy('add', 'default', 'ow', 'whiskrank:test');
      expect(await secret('password')).toBe(password);
      for (const level of ['WARN', 'INFO']) {
        const change = `controller.loglevel=${level},invoker.loglevel=${level}`;
        await upgrade('--set', change);
        await expectPatched();
      }

      await deploy('remove', 'default', 'ow');
      expect(await podSpecs()).toEqual(before);
      // On a cluster, the controller manager lets a deleted claim go.
      await kubectl('patch', 'pvc', 'whiskrank-redis', '--patch', 'metadata: {finalizers: null}');
      expect(await ownObjects()).toEqual([]);
      await deploy('remove', 'default', 'ow');
    },
    SLOW_MS,
  );

  test(
    "turns on what the chart's sample values turn off, on their unlabelled node",
    async () => {
      await upgrade('--values', join(CHART, '../../deploy/kind/mycluster.yaml'));
      await kubectl('label', 'node', 'node1', 'openwhisk-role-');
      await deploy('add', 'default', 'ow', 'whiskrank:test');
      // OpenWhisk's init.sh puts the CONFIG_ variables after INVOKER_OPTS, so they win.
      expect(variablesOf(containerIn(await podSpecs(), 'invoker'))).toMatchObject({
        INVOKER_OPTS: expect.stringContaining('user-pod-node-affinity.enabled=false'),
        CONFIG_whisk_kubernetes_userPodNodeAffinity_enabled: 'true',
        CONFIG_whisk_userEvents_enabled: 'true',
      });
    },
    SLOW_MS,
  );
});
