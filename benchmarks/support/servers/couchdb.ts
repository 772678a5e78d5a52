import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freePort, LOOPBACK } from '../../../adapters/network/free-ports';
import { CACHE_FOLDER, startServer, type ServerProcess } from './server-process';

const COUCHDB_HOME =
  process.env.WHISKRANK_TEST_COUCHDB_HOME || join(CACHE_FOLDER, 'couchdb', 'lib', 'couchdb');
const USER = 'admin';
/** With no node name, Erlang opens no port of its own and leaves no `epmd` daemon behind. */
const ERLANG_ARGS = '+Bd -noinput\n+sbwt none\n+sbwtdcpu none\n+sbwtdio none\n';

export interface CouchDbServer extends ServerProcess {
  /** Without the login. */
  readonly url: string;
  readonly port: number;
  readonly user: string;
  /** Holds characters that are special in a URL, as real passwords do. */
  readonly password: string;
}

export async function startCouchDb(): Promise<CouchDbServer> {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const password = `p@ss/%:${randomBytes(8).toString('hex')}`;
  const authorization = `Basic ${Buffer.from(`${USER}:${password}`).toString('base64')}`;
  const server = await startServer({
    name: 'CouchDB',
    startTimeoutMs: 50_000,
    async prepare(folder) {
      const [settingsPath, argsPath] = [join(folder, 'local.ini'), join(folder, 'vm.args')];
      await writeFile(settingsPath, settings(folder, port, password));
      await writeFile(argsPath, ERLANG_ARGS);
      const environment = {
        COUCHDB_INI_FILES: `${join(COUCHDB_HOME, 'etc', 'default.ini')} ${settingsPath}`,
        COUCHDB_ARGS_FILE: argsPath,
        ERL_CRASH_DUMP_SECONDS: '0',
      };
      return { command: join(COUCHDB_HOME, 'bin', 'couchdb'), args: [], environment };
    },
    async isReady() {
      // A single node creates this database last.
      const request = { method: 'HEAD', headers: { authorization } };
      return (await fetch(`${url}/_users`, { ...request, signal: AbortSignal.timeout(2000) })).ok;
    },
  });
  return { ...server, url, port, user: USER, password };
}

/** In conda-forge's build, the default compression gives back repeated text changed. */
function settings(folder: string, port: number, password: string): string {
  return `[couchdb]
single_node = true
file_compression = none
database_dir = ${folder}
view_index_dir = ${folder}
[cluster]
q = 1
n = 1
[chttpd]
bind_address = ${LOOPBACK}
port = ${port}
[admins]
${USER} = ${password}
[log]
level = warning
`;
}
