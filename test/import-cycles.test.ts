import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const files = ['lib', 'core', 'simulator'].flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(folder, name)),
);

function importsOf(file) {
  const paths = [...readFileSync(file, 'utf8').matchAll(/from '(\.[^']*)'/g)];
  return paths
    .map(([, path]) => `${join(dirname(file), path)}.ts`)
    .filter((one) => files.includes(one));
}

test('no file of the core or the simulator is in a circle of imports, even of types', () => {
  const left = new Map(files.map((file) => [file, importsOf(file)]));
  expect([...left.values()].flat().length).toBeGreaterThan(files.length);
  // What remains once every file that imports none of the rest has been taken out leads into a circle.
  for (let before = Infinity; left.size < before;) {
    before = left.size;
    for (const [file, imports] of left)
      if (!imports.some((one) => left.has(one))) left.delete(file);
  }
  expect([...left.keys()]).toEqual([]);
});
