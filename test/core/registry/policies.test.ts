import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import {
  ALL_POLICY_NAMES,
  isBuiltIn,
  parsePolicyName,
  ruleNamed,
} from '../../../core/registry/policies';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

test.each([
  ['HIKU', { kind: 'rule', name: 'hiku' }],
  ['hiku-hold', { kind: 'rule', name: 'hiku-hold' }],
  ['Hermod:CALLS-PER-CORE=1', { kind: 'rule', name: 'hermod:callsPerCore=1' }],
  ['knative+random:concurrency=2', { kind: 'rule', name: 'knative+random:concurrency=2' }],
  ['fixed:a=0+1:b=2', { kind: 'rule', name: 'fixed:a=0+1:b=2' }],
  [
    'WhiskRank-Hold',
    { kind: 'shipped-model', name: 'whiskrank-hold', model: 'whiskrank', holds: true },
  ],
  ['darly-custom', { kind: 'shipped-model', model: 'darly', holds: false, mapper: 'custom' }],
  ['C:/Runs/A.onnx-hold', { kind: 'model-file', path: 'C:/Runs/A.onnx', holds: true }],
  ['my-hold.mjs', { kind: 'module', path: 'my-hold.mjs' }],
])('reads %s', (text, expected) => {
  expect(parsePolicyName(text)).toMatchObject(expected);
});

test('every listed name is built in, and none is listed twice', () => {
  expect(ALL_POLICY_NAMES.filter((name) => !isBuiltIn(name))).toEqual([]);
  expect(new Set(ALL_POLICY_NAMES).size).toBe(ALL_POLICY_NAMES.length);
});

test.each([
  ['hiku:patience=2', /hiku takes no settings/],
  ['hermod:cores=1', /no setting "cores"; use callsPerCore/],
  ['hermod:callsPerCore', /:NAME=VALUE/],
  ['hermod:callsPerCore=many', /callsPerCore/],
  ['fixed:a=first', /:STAGE=0\+1/],
  ['herofake+hiku', /unknown policy.*herofake\+random/],
])('%s is refused with its reason', async (text, reason) => {
  await expect(resolvePolicy(text)).rejects.toThrow(reason);
});

test.each([
  ['hermod', 1],
  ['hermod:callsPerCore=1', 0],
])('%s sends a second call to invoker %i', async (name, invoker) => {
  const cluster = new ScriptedCluster(someInvokers(2), ruleNamed(name).create());
  cluster.place(0, anAction('guest/first'));
  expect(await cluster.dispatch()).toBe(invoker);
});
