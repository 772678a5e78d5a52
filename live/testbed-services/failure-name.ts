import { hostname } from 'node:os';
import { messageOf } from '../../lib/input-error';
import type { Engine } from './engine';

/** No name that Compose gives has capitals. The next `up` may still show it, hence the wording. */
const MARK = '.LAST-FAILURE.';
const MAX_CAUSE_CHARACTERS = 140;

/** Docker allows only letters, digits, `_`, `.` and `-` in a name. */
export function failureName(usualName: string, cause: string): string {
  const words = cause
    .split(': ')
    .map((part) => part.match(/\w+(?:[.-]\w+)*/g)?.join('-') ?? '')
    .filter((part) => part !== '');
  return `${usualName}${MARK}${words.join('--').slice(0, MAX_CAUSE_CHARACTERS)}`;
}

/**
 * Runs `work`, and if that fails, puts the cause into the name of this process's container. Of a
 * service that fails, `docker compose up` prints no log and no health check's output, but only that
 * name. Compose finds containers by their labels, and the next start restores the name.
 */
export async function namingFailure(
  engine: Pick<Engine, 'container' | 'rename'>,
  work: () => Promise<void>,
): Promise<void> {
  const self = await engine.container(hostname());
  const usualName = self.name.split(MARK)[0]!;
  if (self.name !== usualName) await engine.rename(self, usualName);
  try {
    await work();
  } catch (error) {
    await engine
      .rename(self, failureName(usualName, messageOf(error)))
      .catch((refusal: unknown) => console.error(messageOf(refusal)));
    throw error;
  }
}
