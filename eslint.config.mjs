import js from '@eslint/js';
import tseslint from 'typescript-eslint';

/** Which of our folders each folder may import, besides `lib/`. `test/` may import any. */
const allowedImports = {
  lib: [],
  core: [],
  adapters: ['core', 'selection'],
  agent: ['core', 'adapters'],
  collector: ['core', 'adapters'],
  workloads: ['core', 'selection'],
  simulator: ['core', 'workloads'],
  evaluation: ['core', 'adapters', 'workloads', 'simulator', 'training'],
  selection: ['core', 'adapters', 'workloads', 'simulator', 'evaluation'],
  'selection/core': ['core'],
  live: ['core', 'adapters', 'workloads', 'simulator', 'evaluation', 'operations'],
  operations: ['core', 'adapters', 'workloads', 'simulator', 'evaluation', 'live'],
  training: ['core', 'adapters', 'workloads', 'simulator', 'live'],
};
const folders = [...Object.keys(allowedImports), 'cli', 'test'];
const deterministicFolders = ['lib', 'core', 'simulator', 'selection/core'];

function importRule(folder, allowed) {
  const forbidden = folders.filter((other) => ![folder, 'lib', ...allowed].includes(other));
  const patterns = [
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
  {
    files: deterministicFolders.map((folder) => `${folder}/**/*.ts`),
    rules: {
      'no-restricted-globals': ['error', 'Date', 'performance', 'process', 'setTimeout', 'console'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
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
