import { captures, listFiles, read } from './repository';

const TEST_FILES = ['test', 'scripts', 'benchmarks', '*/src/test/*'];
const NOT_SOURCE = [':!*.md', ':!*.onnx', ':!*.png', ':!test/stored'];

/** A name that ends in an underscore is only the start of a family of names. */
const namesIn = (text) => captures(text, /\b(WHISKRANK_[A-Z0-9_]*[A-Z0-9])\b/g);
const lacking = (names, known) => [...new Set(names)].filter((name) => !known.includes(name));

const readAll = (...patterns) =>
  listFiles(...patterns, ...NOT_SOURCE)
    .map(read)
    .join('\n');
const product = readAll('.', ...TEST_FILES.map((pattern) => `:!${pattern}`));
const tests = readAll(...TEST_FILES);

// Some constants of the source, such as a preset, have names of the same form. A name that is also
// the key of a schema or of Compose's environment is a variable all the same.
const keys = captures(product, /^\s*(WHISKRANK_\w+):/gm);
const constants = lacking(captures(product + tests, /\bconst (WHISKRANK_\w+)/g), keys);
const productVariables = lacking(namesIn(product), constants);
const testVariables = lacking(namesIn(tests), [...constants, ...productVariables]);

test('the search reaches the agent, the plugin, Compose and the tests', () => {
  const expected = ['WHISKRANK_GUARD_RATIO', 'WHISKRANK_BREAKER_PROBE_MS', 'WHISKRANK_DOCKER_ROOT'];
  expect(productVariables).toEqual(expect.arrayContaining(expected));
  expect(testVariables).not.toEqual([]);
});

test('the page of variables has every one that the product reads', () => {
  expect(lacking(productVariables, namesIn(read('docs/variables.md')))).toEqual([]);
});

test('the page on contributing has every one that only tests and benchmarks read', () => {
  expect(lacking(testVariables, namesIn(read('docs/contributing.md')))).toEqual([]);
});

test('the manual names no variable that nothing reads', () => {
  const documented = namesIn(listFiles('README.md', 'docs/*.md').map(read).join('\n'));
  expect(lacking(documented, [...productVariables, ...testVariables])).toEqual([]);
});
