import { parseInput } from '../../../lib/input-error';
import { fullNameOf, parseActionName } from '../../../core/openwhisk/action-name';
import { ClusterView } from '../../../core/view/cluster-view';
import { startFromProfiles, startingProfilesSchema } from '../../../core/view/starting-profiles';

const profilesOf = (...actions) => {
  const functions = actions.map((action, index) => {
    return { action, runMs: 1000 * (index + 1), runCalls: 2, startMs: 900, startCalls: 2 };
  });
  return parseInput(startingProfilesSchema, { version: 1, functions }, 'profiles.json');
};

test.each([
  ['hello', '_/hello', '_/hello'],
  ['shop/pay', '_/shop/pay', 'shop/pay'],
  ['/guest/hello', 'guest/hello', 'guest/hello'],
  ['/guest/shop/pay', 'guest/shop/pay', 'guest/shop/pay'],
  ['guest/shop/pay', 'guest/shop/pay', 'guest/shop/pay'],
  ['/_/hello', '_/hello', '_/hello'],
  ['_/shop/pay', '_/shop/pay', '_/shop/pay'],
  [' /me@example.org_dev/Say hello ', ...Array(2).fill('me@example.org_dev/Say hello')],
])('%j is %s on the command line, and %s in a file', (text, asInWsk, asInFiles) => {
  expect(fullNameOf(parseActionName(text, 'package'))).toBe(asInWsk);
  expect(fullNameOf(parseActionName(text, 'namespace'))).toBe(asInFiles);
});

test.each(['', '/', '/guest', 'guest/', '//a', 'a//b', '../a', 'a/b/c/d', 'a /b', 'a?b'])(
  '%j names no action',
  (text) => expect(parseActionName(text, 'package')).toBeUndefined(),
);

test('a profile under the name that wsk prints is that of the calls', () => {
  const view = new ClusterView();
  startFromProfiles(view, profilesOf('/guest/hello'));
  expect(view.profiles.get('guest/hello')).toMatchObject({ runMs: 1000, startMs: 900 });
});

test('of two spellings of one action, the later profile counts', () => {
  const { functions } = profilesOf('/guest/hello', 'guest/hello');
  expect(functions).toMatchObject([{ action: 'guest/hello', runMs: 2000 }]);
});

test.each(['hello', '/_/hello'])('a profile of %s, which could never match, is refused', (name) => {
  expect(() => profilesOf(name)).toThrow(/0\.action: name its namespace, as in \/guest\/hello/);
});
