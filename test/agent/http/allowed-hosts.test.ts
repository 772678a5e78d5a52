import { hostname } from 'node:os';
import { AllowedHosts } from '../../../agent/http/allowed-hosts';
import { readAgentSettings } from '../../../agent/settings';

const hostsWith = (variable: string) =>
  new AllowedHosts(
    readAgentSettings({ WHISKRANK_HTTP_ALLOWED_HOSTS: variable }).WHISKRANK_HTTP_ALLOWED_HOSTS,
  );

test.each([
  ["Compose's health check", undefined],
  ['a browser on loopback', '127.0.0.1:9464'],
  ['a forwarded port', 'LocalHost:8080'],
  ["a probe of the pod's address", '10.244.1.7:9464'],
  ['a probe over IPv6', '[fd00:10:244::7]:9464'],
  ['a Compose service', 'agent:9464'],
  ["nginx's name for an upstream", 'whiskrank_agents'],
  ['a Kubernetes Service', 'whiskrank-agent.openwhisk.svc:9464'],
  ['its full name', 'whiskrank-agent.openwhisk.svc.cluster.local.:9464'],
  ["Docker's name for its host", 'host.docker.internal:9464'],
  ["this host's own name", hostname()],
])('%s is served by default', (_, header) => {
  expect(hostsWith('').allows(header)).toBe(true);
});

test.each([
  'rebind.example:9464',
  'rebind.example.',
  'localhost.rebind.example',
  '127.0.0.1.rebind.example',
  'agent.svc.rebind.example',
  'rebind.notsvc',
  'rebind.example@localhost',
  '[rebind.example]',
])('%s is refused by default', (header) => {
  expect(hostsWith('').allows(header)).toBe(false);
});

test('the variable adds names and domains, and no more than those', () => {
  const hosts = hostsWith('Ops.example.com, *.corp.example,bücher.example,');
  const served = ['ops.example.com:443', 'a.b.corp.example', 'xn--bcher-kva.example', 'localhost'];
  const refused = ['example.com', 'a.ops.example.com', 'notcorp.example'];
  expect([...served, ...refused].filter((header) => hosts.allows(header))).toEqual(served);
  expect(hostsWith('*').allows('any.example')).toBe(true);
});

test.each(['https://ops.example.com', 'ops.example.com:443', '*example.com'])(
  'the variable refuses %s, which would never match as meant',
  (variable) => {
    expect(() => hostsWith(variable)).toThrow(/WHISKRANK_HTTP_ALLOWED_HOSTS.*no scheme or port/);
  },
);
