import { compareRuns } from '../../evaluation/comparison';
import { verdictText } from '../../evaluation/verdict-text';

const steady = (ms) => [ms, 2 * ms, 3 * ms];

/** Each policy has a delay for each episode, which has 1,000 calls. `extra` changes one of them. */
async function verdictOn(delaysMs, extra = {}, simulated = true) {
  const policies = Object.keys(delaysMs).map((name) => ({ name }));
  const callsOf = async ({ name }, episode) =>
    Array.from({ length: 1000 }, (_, at) => ({
      ...{ functionName: 'f', warmRunMs: 10, fctMs: 10 + delaysMs[name][episode], cold: false },
      ...(at === 0 && extra[name]),
    }));
  const episodes = delaysMs[policies[0].name].length;
  return verdictText({
    run: { simulated },
    comparison: await compareRuns(callsOf, { policies, episodes }),
  });
}

test.each([
  ['wins twice', 20, 40, /^Yes, .*less delay than stock, and adds less delay than FPC/],
  ['loses to FPC', 40, 20, /^Only if you cannot run FPC: .*adds more delay than FPC/],
  ['ties with FPC', 40, 40, /^Yes in place of stock, .*cannot be told from FPC/],
  ['loses to stock', 200, 400, /^No, .*adds more delay than stock, and adds less delay than FPC/],
])('a policy that %s is told so', async (_, ownMs, fpcMs, answer) => {
  const delaysMs = { hashing: steady(100), fpc: steady(fpcMs), whiskrank: steady(ownMs) };
  expect((await verdictOn(delaysMs)).answer).toMatch(answer);
});

test('a gain within chance is no win', async () => {
  const text = await verdictOn({ stock: [100, 100, 100], whiskrank: [40, 120, 110] });
  expect(text.answer).toMatch(/^Not proven/);
  expect(text.paragraphs[0]).toContain('10.0 % less delay (within chance)');
  expect(text.table.rows[1]).toEqual([
    'whiskrank',
    '90.0 ms',
    '-10.0 % (within chance)',
    '0.0 %',
    '0',
  ]);
});

test('one episode proves nothing', async () => {
  expect((await verdictOn({ stock: [100], hiku: [50] })).answer).toMatch(/^One episode cannot/);
});

test('a policy that fails more calls does not win', async () => {
  const extra = { hiku: { failure: 'dropped', fctMs: 60_010 } };
  const text = await verdictOn({ stock: steady(5000), hiku: steady(1000) }, extra);
  expect(text.answer).toMatch(/^Not proven: .*less delay than stock, with more failed calls/);
  expect(text.paragraphs[0]).toMatch(/fails 3 calls.*0.1 points more cold starts/);
});

test('the default policy is judged against the better FPC, and the best policy beside it', async () => {
  const meansMs = { random: 90, 'fpc-tuned': 60, fpc: 50, whiskrank: 70, hiku: 40, hashing: 100 };
  const { answer, table } = await verdictOn(
    Object.fromEntries(Object.entries(meansMs).map(([name, ms]) => [name, steady(ms)])),
  );
  expect(answer).toMatch(/^Only if .*: whiskrank/);
  expect(table.rows.map((row) => [row[0], row[2], row[3]])).toEqual([
    ['hashing', '', '+100.0 %'],
    ['fpc', '-50.0 %', ''],
    ['whiskrank', '-30.0 %', '+40.0 %'],
    ['hiku', '-60.0 %', '-20.0 %'],
  ]);
});

test.each([[['hiku', 'random']], [['stock', 'fpc']]])('%j alone give no verdict', async (names) => {
  expect(await verdictOn(Object.fromEntries(names.map((name) => [name, [1]])))).toBeUndefined();
});

test('on a real cluster, hashing is not passed off as true stock', async () => {
  const delaysMs = { hashing: steady(100), whiskrank: steady(50) };
  expect((await verdictOn(delaysMs, {}, false)).paragraphs.at(-1)).toMatch(/through the plugin/);
  expect((await verdictOn(delaysMs)).paragraphs.at(-1)).toMatch(/own balancer/);
});
