const { execFileSync } = require('node:child_process');
const { execPath } = require('node:process');

/**
 * Compiles the program once for all the tests that start it, since each start from the source costs
 * most of a second. It leaves `dist/` alone, which one of those tests rebuilds.
 */
module.exports = ({ rootDir }) => {
  const output = ['--outDir', '.cache/compiled', '--tsBuildInfoFile', '.cache/compiled.json'];
  const args = [require.resolve('typescript/bin/tsc'), '--noCheck', '--incremental', ...output];
  execFileSync(execPath, args, { cwd: rootDir, stdio: 'inherit', timeout: 300_000 });
};
