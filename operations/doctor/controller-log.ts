import { createReadStream } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { InputError, messageOf } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';
import type { LogFacts } from './facts';

const READ_TIMEOUT_MS = 20_000;
const MAX_LINE_CHARACTERS = 4096;

/**
 * A jar that was built for another version of the controller fails to find a class of the actor
 * library or of Scala, or a member of one of OpenWhisk's.
 */
const LINK_ERROR =
  /\b(AbstractMethodError|(?:NoClassDefFound|NoSuchMethod|NoSuchField|IncompatibleClassChange|UnsupportedClassVersion)Error(?=.*(?:akka|pekko|scala|openwhisk|whiskrank)))/;

/** `-` is the standard input. A log may span several starts, and the last one counts. */
export async function readControllerLog(path: string): Promise<LogFacts> {
  const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
  const input = addAbortSignal(signal, path === '-' ? process.stdin : createReadStream(path));
  let facts: LogFacts = { start: 'not-shown' };
  let unfinished = '';
  try {
    for await (const chunk of input.setEncoding('utf8')) {
      if (isLfsPointer(chunk)) throw new Error(LFS_POINTER);
      const lines = `${unfinished}${chunk}`.split('\n');
      unfinished = lines.pop()!.slice(0, MAX_LINE_CHARACTERS);
      for (const line of lines) facts = recognise(line.slice(0, MAX_LINE_CHARACTERS)) ?? facts;
    }
  } catch (error) {
    const reason = signal.aborted
      ? `it did not end within ${READ_TIMEOUT_MS / 1000} s; give a log that is not being followed`
      : messageOf(error);
    throw new InputError(`cannot read the controller's log (${reason})`);
  }
  return recognise(unfinished) ?? facts;
}

function recognise(line: string): LogFacts | undefined {
  // The FPC balancer's name appears in the log both after a good start, and in the stack trace of
  // one that finds no etcd.
  if (/\bFPCPoolBalancer\b/.test(line)) return { start: 'fpc' };
  const balancer = /loadbalancer initialized: (\w+)/.exec(line)?.[1];
  if (balancer) return { start: 'started', balancer };
  if (/ClassNotFoundException.*WhiskRankBalancer\$/.test(line)) return { start: 'jar-missing' };
  if (line.includes('WhiskRank cannot start')) {
    const settings =
      line.match(/\bWHISKRANK_[A-Z_]+|\bwhisk\.whiskrank\.[\w-]+(?= is not a)/g) ?? [];
    return { start: 'bad-setting', settings: [...new Set(settings)] };
  }
  const error = LINK_ERROR.exec(line)?.[1];
  return error ? { start: 'wrong-build', error } : undefined;
}
