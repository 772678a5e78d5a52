import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import ts from 'typescript';
import stages from '../../examples/video/stages.js';
import { makeOpenWhiskCertificate } from '../support/certificates';
import { REPOSITORY, scratchFolder } from '../support/cli';
import { startFakeController } from '../support/servers/fake-controller';
import { startTlsFront } from '../support/servers/tls-front';

// What runs inside actions must run on Node.js 14, the Helm chart's default. Name one in
// WHISKRANK_TEST_ACTION_NODE. Without it, this Node.js runs with the later globals taken away.
// The linter looks for later syntax and methods.
const NODE = process.env.WHISKRANK_TEST_ACTION_NODE || process.execPath;
const WITHOUT_LATER_GLOBALS = `
  for (const name of ['fetch', 'btoa', 'atob', 'performance', 'AbortSignal', 'structuredClone']) {
    delete globalThis[name];
  }`;

const scratch = scratchFolder();
const identity = makeOpenWhiskCertificate(scratch, 'openwhisk');
const ca = readFileSync(identity.certFile, 'utf8');
let controller, front;

beforeEach(async () => {
  controller = await startFakeController();
  front = await startTlsFront(controller.url, identity);
});
afterEach(async () => {
  front.stop();
  await controller.stop();
});

/** The value of an expression, in a process that has an action's variables. */
async function inAction(expression: string) {
  const code = `${WITHOUT_LATER_GLOBALS}
    Promise.resolve(${expression}).then((value) => console.log(JSON.stringify(value)));`;
  const env = { __OW_API_HOST: front.url, __OW_API_KEY: controller.auth, __OW_TRANSACTION_ID: 't' };
  const { stdout } = await promisify(execFile)(NODE, ['-e', code], { cwd: REPOSITORY, env });
  return JSON.parse(stdout);
}

test("the video's driver runs its stages, through OpenWhisk's default certificate", async () => {
  controller.answer = ({ path, body }) => [200, stages[/video\/(\w+)/.exec(path)[1]](body)];
  // An agent that refuses must cost the run nothing.
  const parameters = JSON.stringify({ agent: controller.url, count: 1, ca });
  const result = await inAction(`require('./examples/video/driver.js').main(${parameters})`);
  expect(result).toEqual({ labels: ['smiling'] });
});

test("the video's stages run", async () => {
  const result = await inAction(`['framer', 'detector', 'analyzer', 'uploader'].reduce(
    (input, stage) => require('./examples/video/stages.js')[stage](input), { count: 1 })`);
  expect(result).toEqual({ labels: ['smiling'] });
});

test('the benchmark action runs', async () => {
  const settings = 'global.settings = { initCpuMs: 1, runCpuMs: 20, sleepMs: 1, threads: 1 }';
  const result = await inAction(
    `(${settings}, require('./testbed/actions/benchmark.js').main({}))`,
  );
  expect(result.cpuMs).toBeGreaterThanOrEqual(20);
});

test("a copy of the selector's client selects, invokes and reports", async () => {
  const { target } = JSON.parse(readFileSync('tsconfig.json', 'utf8')).compilerOptions;
  const options = { target, module: ts.ModuleKind.CommonJS, useDefineForClassFields: false };
  const copy = join(scratch, 'client.js');
  writeFileSync(copy, ts.transpile(readFileSync('selection/client/client.ts', 'utf8'), options));
  const reply = { selectionId: 's', action: '/guest/small', response: { result: { n: 1 } } };
  controller.answer = () => [200, reply];
  const settings = JSON.stringify({ selectorUrl: controller.url, openWhiskCa: ca });
  const client = `new (require(${JSON.stringify(copy)}).SelectorClient)(${settings})`;
  expect(await inAction(`${client}.ask({ task: 'any' })`)).toMatchObject({
    result: { n: 1 },
    reported: true,
  });
});
