import { readdirSync, readFileSync } from 'node:fs';
import { MINUTE_MS, run } from '../../benchmarks/support/processes';

const DEFAULT_TAG = 'ef725a6';
export const PEKKO_TAG = process.env.WHISKRANK_TEST_PEKKO_TAG || 'nightly';

/** Throws one clear message unless the tools work and the images are here or can be pulled. */
export async function checkRequirements(...moreImages: string[]): Promise<void> {
  await need('a running Docker engine', run('docker', ['version']));
  await need('Docker Compose', run('docker', ['compose', 'version']));
  await need("OpenWhisk's wsk command on the PATH", run('wsk', ['--help']));
  for (const image of [...images(), ...moreImages]) {
    const pull = () => run('docker', ['pull', image], { timeoutMs: 10 * MINUTE_MS });
    await need(`the image ${image}`, run('docker', ['image', 'inspect', image]).catch(pull));
  }
}

async function need(what: string, attempt: Promise<unknown>): Promise<void> {
  await attempt.catch((error: Error) => {
    throw new Error(`npm run test:openwhisk needs ${what}.\n\n${error.message}`);
  });
}

function images(): Set<string> {
  const dockerfiles = readdirSync('testbed/docker').filter((name) => name.endsWith('.Dockerfile'));
  const text = ['docker-compose.yml', ...dockerfiles.map((name) => `testbed/docker/${name}`)]
    .map((path) => readFileSync(path, 'utf8').replaceAll('${TAG}', DEFAULT_TAG))
    .join('\n');
  const named = text.matchAll(/(?:^FROM| image:|&runtime-image) ([\w/-]+:[\w.-]+)/gm);
  return new Set([...named].map((match) => match[1]!));
}
