import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDatabase, pastActivation } from './support/servers/activations-database';
import { startCouchDb } from './support/servers/couchdb';

/** Prints the time and the peak memory of the compiled `import`, on a throw-away CouchDB. */
const ACTIVATIONS = 500_000;
const ACTIONS = 2000;
const PER_WRITE = 5000;
const REPORT_PEAK =
  'process.on("exit",()=>console.log("Peak MB:",process.resourceUsage().maxRSS>>10))';

async function main(): Promise<void> {
  const couchDb = await startCouchDb();
  const out = mkdtempSync(join(tmpdir(), 'whiskrank-import-'));
  try {
    const put = await createDatabase(couchDb, 'history');
    for (let first = 0; first < ACTIVATIONS; first += PER_WRITE) {
      const calls = Array.from({ length: PER_WRITE }, (_, index) => first + index);
      await put(
        ...calls.map((call) =>
          pastActivation(`guest/f${call % ACTIONS}`, 1.7e12 + 200 * call, 300),
        ),
      );
    }
    const command = [
      'dist/cli/main.js',
      'import',
      '--couchdb',
      couchDb.url,
      '--database',
      'history',
    ];
    const login = {
      WHISKRANK_COUCHDB_USER: couchDb.user,
      WHISKRANK_COUCHDB_PASSWORD: couchDb.password,
    };
    const startedMs = performance.now();
    execFileSync(
      process.execPath,
      ['--import', `data:text/javascript,${REPORT_PEAK}`, ...command, '--out', out],
      {
        env: { ...process.env, ...login },
        stdio: 'inherit',
        timeout: 30 * 60_000,
      },
    );
    console.log(`Seconds: ${Math.round((performance.now() - startedMs) / 1000)}`);
  } finally {
    rmSync(out, { recursive: true });
    await couchDb.stop();
  }
}

void main();
