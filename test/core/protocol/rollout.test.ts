import { parseJson } from '../../../lib/parse-json';
import { changeRollout, follows, rolloutSchema } from '../../../core/protocol/rollout';

const key = (mode, namespaces, experiment = null) => ({ v: 1, mode, namespaces, experiment });
const reporting = (...lists) => lists.map((namespaces) => ({ mode: 'on', namespaces }));
const handTyped = parseJson(rolloutSchema, '{"v":1,"mode":"off"}');

test('a hand-typed off switch is valid, and names no namespaces', () => {
  expect(handTyped).toEqual({ v: 1, mode: 'off', experiment: null });
});

test.each(['off', '{"v":2,"mode":"off"}', '{"v":1,"mode":"of"}', '{"v":1,"mode":"experiment"}'])(
  '%s is malformed',
  (text) => expect(parseJson(rolloutSchema, text)).toBeUndefined(),
);

test.each([
  ["the key's list", key('off', ['a']), reporting(null), ['a']],
  ["the key's all", key('off', null), [], null],
  ["the plugins' own list", 'unset', reporting(['a', 'b'], ['b', 'a']), ['a', 'b']],
  ["the plugins' own all", 'unset', reporting(null, null), null],
  ["the plugins' list under a malformed key", 'malformed', reporting(['a']), ['a']],
  ["the plugins' list under a hand-typed key", handTyped, reporting(['a']), ['a']],
])('a change of mode keeps %s', (_, stored, controllers, namespaces) => {
  expect(changeRollout(stored, controllers, { mode: 'on' }, 0)).toEqual(key('on', namespaces));
});

describe.each([
  ['no controller reports', 'unset', []],
  ['a plugin does not report its list', 'unset', reporting(undefined)],
  ['the plugins disagree', 'unset', reporting(null, ['a'])],
  ['a hand-typed key has lost the list', handTyped, reporting(null)],
  ['the key is malformed', 'malformed', reporting(null)],
])('when %s', (_, stored, controllers) => {
  const change = (fields) => changeRollout(stored, controllers, fields, 0);

  test('only off works without a list, and it enrols nobody for later', () => {
    expect(() => change({ mode: 'on' })).toThrow('--namespaces or --all-namespaces');
    expect(JSON.stringify(change({ mode: 'off' }))).toBe('{"v":1,"mode":"off","experiment":null}');
    expect(change({ mode: 'on', namespaces: null })).toEqual(key('on', null));
  });
});

test.each([
  ['goes on when repeated', {}, { sinceMs: 5, windowMs: 60_000 }],
  ['begins anew with another window', { windowMs: 1000 }, { sinceMs: 99, windowMs: 1000 }],
  ['begins anew with another list', { namespaces: null }, { sinceMs: 99, windowMs: 60_000 }],
  ['ends with another mode', { mode: 'on' }, null],
])('an experiment %s', (_, change, experiment) => {
  const running = key('experiment', ['a'], { sinceMs: 5, windowMs: 60_000 });
  const changed = changeRollout(running, [], { mode: 'experiment', ...change }, 99);
  expect(changed.experiment).toEqual(experiment);
});

test.each([
  [{ mode: 'on', namespaces: ['a'] }, true],
  [{ mode: 'on' }, true],
  [{ mode: 'on', namespaces: null }, false],
  [{ mode: 'on', namespaces: ['a', 'b'] }, false],
  [{ mode: 'off', namespaces: ['a'] }, false],
])('a controller that reports %j follows "on for a": %s', (report, expected) => {
  expect(follows(report, key('on', ['a']))).toBe(expected);
});
