import { builtInScenarioNames, loadScenario, readScenario } from '../../workloads/load-scenario';
import { refusalOf, scratchFiles } from './fixtures';

const folder = scratchFiles();
const OWN = `version: 1
name: own
invokers:
  - { count: 2, cores: 4, memoryMb: 1024 }
functions:
  - { name: resize, memoryMb: 256, runMs: 100, createMs: 500, initMs: 200, threads: 1 }
traffic:
  windowMinutes: 10
  msPerMinute: 1000
  calls: { min: 10, max: 20 }
`;
const loadText = (text: string | Buffer) => loadScenario(folder.write(text, 'own.yaml'));

test('every built-in scenario is valid and named after its file', async () => {
  const names = await builtInScenarioNames();
  expect(names).toEqual(expect.arrayContaining(['paper', 'single-threaded']));
  for (const name of names) expect((await readScenario(name)).name).toBe(name);
});

test("the paper scenario's times add up to Table II's cold times", async () => {
  const { functions } = await loadScenario('paper');
  expect(functions.map((spec) => spec.createMs + spec.initMs + spec.runMs)).toEqual([
    4450, 2200, 5880, 6860, 4280, 4990, 4150, 5720, 3870, 8570,
  ]);
});

test('single-threaded has the same functions on one thread', async () => {
  const { functions } = await loadScenario('paper');
  expect((await loadScenario('single-threaded')).functions).toEqual(
    functions.map((spec) => ({ ...spec, threads: 1 })),
  );
});

test.each([
  ['plain', OWN],
  ['a byte order mark', `\uFEFF${OWN}`],
  ['CRLF', OWN.replaceAll('\n', '\r\n')],
  ['CR', OWN.replaceAll('\n', '\r')],
])('reads a file and fills in defaults: %s', async (_, text) => {
  expect(await loadText(text)).toMatchObject({
    name: 'own',
    functions: [{ name: 'resize', variation: 0.15 }],
    platform: { idleTimeoutMs: 600_000 },
  });
});

test.each([
  ['an empty file', '', 'not a scenario'],
  ['a trace', 'app,func,end_timestamp,duration\na,f,1,1', 'not a scenario'],
  ['tabs', OWN.replaceAll('\n  ', '\n\t'), 'indent with spaces'],
  ['a key given twice', `${OWN}name: again`, 'line 11'],
  ['a misspelt key', OWN.replace('runMs', 'runMS'), 'runMS'],
  ['a later version', OWN.replace('version: 1', 'version: 2'), 'reads version 1'],
  ['a function too big', OWN.replace('256', '2048'), 'do not fit'],
  ['UTF-16', Buffer.from(`\uFEFF${OWN}`, 'utf16le'), 'save it as UTF-8'],
  ['a huge file', `${OWN}#${' '.repeat(2 ** 22)}`, 'at most 4 MB'],
])('refuses %s in one line', async (_, text, cause) => {
  const message = await refusalOf(loadText(text));
  expect(message).toContain(cause);
  expect(message).toMatch(/^[^\n]*own\.yaml[^\n]*$/);
});

test.each(['papr', __dirname])('lists the built-in names when given %s', async (name) => {
  expect(await refusalOf(loadScenario(name))).toMatch(/neither a file.*paper/);
});
