import { resolvePolicy } from '../../../adapters/policies/resolve-policy';
import { Random } from '../../../lib/random';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';
import { HiddenCluster, someActions } from '../../support/hidden-pools';

const policyOf = async (name) => (await resolvePolicy(name)).create(new Random(1));

async function choiceOf(name, action, prepare = () => {}, invokers = 5) {
  const cluster = new ScriptedCluster(someInvokers(invokers), await policyOf(name));
  prepare(cluster);
  return (await cluster.ask(action)).ranked[0];
}

describe.each(['earliest-finish', 'whiskrank'])('%s', (name) => {
  test.each([5, 100])(
    "sends a first call to stock's home among %i idle invokers",
    async (count) => {
      for (const action of someActions(6)) {
        const home = await choiceOf('hashing', action, undefined, count);
        expect(await choiceOf(name, action, undefined, count)).toBe(home);
      }
    },
  );

  test('leaves the home for a warm container, or when the home is busier', async () => {
    const action = anAction();
    const home = await choiceOf('hashing', action);
    const other = (home + 1) % 5;
    expect(await choiceOf(name, action, (cluster) => cluster.warm(other))).toBe(other);
    const busy = (cluster) => cluster.place(home, anAction('guest/other'));
    expect(await choiceOf(name, action, busy)).not.toBe(home);
  });

  test('starts each action cold only once where the idle timeout was raised', async () => {
    const policy = await policyOf(name);
    const cluster = new HiddenCluster({ count: 4, lifetimeMs: 3_600_000, policy });
    const actions = someActions(6);
    for (let round = 0; round < 5; round++) {
      for (const action of actions) await cluster.runWhereAsked(action);
      cluster.pass(900_000);
    }
    expect(cluster.starts.filter(({ cold }) => cold)).toHaveLength(6);
  });
});
