import js from '@eslint/js';
import tseslint from 'typescript-eslint';

/** The folders that hold the commands' work. */
const belowCli = [
  ...['core', 'adapters', 'agent', 'collector', 'workloads', 'simulator', 'evaluation'],
  ...['selection', 'live', 'operations', 'training'],
];

/**
 * Which of our folders each folder may import, besides `lib/`. Each may name only folders above it
 * in this list, so there is no cycle. `test/` may import any, and none may import it.
 */
const allowedImports = {
  lib: [],
  core: [],
  adapters: ['core'],
  agent: ['core', 'adapters'],
  collector: ['core', 'adapters'],
  workloads: ['core'],
  simulator: ['core', 'workloads'],
  evaluation: ['core', 'adapters', 'workloads', 'simulator'],
  selection: ['core', 'adapters', 'workloads', 'simulator', 'evaluation'],
  'selection/core': ['core'],
  live: ['core', 'adapters', 'workloads', 'simulator', 'evaluation'],
  operations: ['core', 'adapters', 'workloads', 'simulator', 'evaluation', 'live'],
  training: ['core', 'adapters', 'workloads', 'simulator', 'evaluation', 'live'],
  library: ['core', 'adapters', 'workloads', 'simulator', 'evaluation'],
  cli: belowCli.filter((folder) => folder !== 'simulator'),
  benchmarks: [...belowCli, 'cli'],
  scripts: ['core', 'adapters', 'workloads', 'simulator', 'evaluation', 'live', 'training', 'cli'],
};
const folders = [...Object.keys(allowedImports), 'test'];
const topFolders = folders.filter((folder) => !folder.includes('/'));
const deterministicFolders = ['lib', 'core', 'simulator', 'selection/core'];

/** Each folder of `core/` may import only those of the layers before its own. */
const coreLayers = [
  ['protocol'],
  ['openwhisk'],
  ['view'],
  ['policies', 'experiment'],
  ['features', 'scheduling', 'containers'],
  ['deadlines', 'workflows'],
  ['episodes', 'registry'],
];

function coreRules() {
  return coreLayers.flatMap((layer, index) =>
    layer.map((folder) => {
      const forbidden = coreLayers
        .slice(index)
        .flat()
        .filter((other) => other !== folder);
      const regex = `^(\\.\\./)+(${forbidden.join('|')})/`;
      const message = `core/${folder}/ may not import core's ${forbidden.join(', ')}.`;
      return { ...importRule('core', [], [{ regex, message }]), files: [`core/${folder}/**/*.ts`] };
    }),
  );
}

function importRule(folder, allowed, morePatterns = []) {
  const later = allowed.find((other) => folders.indexOf(other) > folders.indexOf(folder));
  if (later) throw new Error(`${folder}/ may not import ${later}/, which is listed below it`);
  const forbidden = topFolders.filter((other) => ![folder, 'lib', ...allowed].includes(other));
  const patterns = [
    ...morePatterns,
    {
      regex: `^(\\.\\./)+(${forbidden.join('|')})(/|$)`,
      message: `${folder}/ may import only: ${allowed.join(', ') || 'itself'}.`,
    },
  ];
  if (deterministicFolders.includes(folder)) {
    patterns.push({ regex: '^(?!\\.|zod$|pure-rand)', message: `${folder}/ does no I/O.` });
  }
  return {
    files: [`${folder}/**/*.ts`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default tseslint.config(
  { ignores: ['dist/', '.cache/', '**/target/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/*.ts'],
    ignores: ['test/**'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  Object.entries(allowedImports).map(([folder, allowed]) => importRule(folder, allowed)),
  coreRules(),
  {
    files: deterministicFolders.map((folder) => `${folder}/**/*.ts`),
    rules: {
      'no-restricted-globals': ['error', 'Date', 'performance', 'process', 'setTimeout', 'console'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
      'no-restricted-syntax': [
        'error',
        ...[
          'Program > VariableDeclaration[kind=let]',
          'Program > VariableDeclaration > VariableDeclarator:not([id.typeAnnotation.typeAnnotation.typeName.name=/^Readonly/]) > NewExpression[callee.name!="RegExp"]',
        ].map((selector) => ({
          selector,
          message: 'Two clusters in one process would share this state.',
        })),
      ],
    },
  },
  {
    files: ['**/*.js', '**/*.cjs'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    // Actions must run on Node.js 14, the Helm chart's default runtime.
    files: ['examples/**/*.js', 'testbed/actions/*.js'],
    rules: {
      'no-restricted-syntax': [
        'error',
        'AssignmentExpression[operator=/^(\\?\\?|&&|\\|\\|)=$/]',
        'CallExpression > MemberExpression[property.name=/^(at|toSorted|findLast|replaceAll)$/]',
      ],
    },
  },
);
