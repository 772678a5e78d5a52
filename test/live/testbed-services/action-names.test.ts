import { readFileSync } from 'node:fs';
import { actionNamePrefix } from '../../../live/testbed-services/settings';

const script = readFileSync('testbed/docker/run-invoker.sh', 'utf8');
const uniqueName = /--uniqueName "(.+)"/.exec(script)[1];

/** As OpenWhisk's `ContainerFactory.containerNamePrefix` makes it. */
const prefixOf = (project, id) => `wsk${uniqueName.replace('${WHISKRANK_PROJECT}', project)}${id}_`;

test("the prefix is the one that an invoker's start script leads to", () => {
  expect(`${actionNamePrefix('a-b')}2_`).toBe(prefixOf('a-b', 2));
});

test('no invoker takes the container of another, in any project, for its own', () => {
  const projects = ['a', 'a2', 'a_', 'a_2', 'a_invoker2', 'a_FPC', 'wska', 'b-wsktestbed_a'];
  const prefixes = projects.flatMap((project) => [0, 2, 20].map((id) => prefixOf(project, id)));
  const names = prefixes.map((prefix) => `${prefix}1_guest_f`);
  for (const prefix of prefixes) {
    // Docker's filter matches anywhere in a name.
    expect(names.filter((name) => name.includes(prefix))).toEqual([`${prefix}1_guest_f`]);
  }
});
