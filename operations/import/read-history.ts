import { readActivationFile } from '../../adapters/openwhisk/activation-file';
import { ActivationStore, type CouchDbSettings } from '../../adapters/openwhisk/couchdb';
import { InputError } from '../../lib/input-error';
import { LEFT_OUT, type History } from '../../workloads/history/history';
import { withProgress } from '../../adapters/process/progress';

const FILE_HINT = 'A record needs activationId, start, duration and the annotation "path"';
const DATABASE_HINT =
  `The right database's name usually ends in "activations"; if OpenWhisk keeps them in ` +
  'another store, such as Elasticsearch, export them as JSON and import that file';

/** A database is reached at once, so that a wrong address fails before anything is written. */
export async function openHistory(
  origin: CouchDbSettings | string,
): Promise<(history: History) => Promise<History>> {
  if (typeof origin === 'string') {
    return async (history) => usable(await readFile(origin, history), origin, FILE_HINT);
  }
  const store = new ActivationStore(origin);
  const documents = await store.check();
  return async (history) =>
    usable(await readStore(store, documents, history), origin.database, DATABASE_HINT);
}

export function describeLeftOut(leftOut: History['leftOut']): string[] {
  return Object.entries(leftOut)
    .filter(([, count]) => count > 0)
    .map(([reason, count]) => `${count} ${LEFT_OUT[reason as keyof typeof LEFT_OUT]}`);
}

function readStore(store: ActivationStore, documents: number, history: History): Promise<History> {
  return withProgress({ label: 'reading', steps: documents, logged: false }, async (step) => {
    let read = 0;
    for await (const page of store.pages()) {
      for (const activation of page) {
        if (activation) history.add(activation);
        else history.leftOut.others++;
      }
      step((read += page.length));
    }
    return history;
  });
}

/** The pages of an export overlap when calls come in between them, so a record can come twice. */
async function readFile(path: string, history: History): Promise<History> {
  const seen = new Set<string>();
  for await (const activation of readActivationFile(path)) {
    if (!activation) history.leftOut.others++;
    else if (seen.has(activation.activationId)) history.leftOut.repeated++;
    else {
      const callsBefore = history.calls;
      history.add(activation);
      if (history.calls > callsBefore) seen.add(activation.activationId);
    }
  }
  return history;
}

function usable(history: History, name: string, hint: string): History {
  const { calls, failedCalls, callsWithoutWait, leftOut } = history;
  if (calls === 0) {
    const others = describeLeftOut(leftOut);
    const finding = others.length > 0 ? `holds only ${others.join('; ')}` : 'is empty';
    const isOutOfRange = leftOut.tooOld + leftOut.tooNew > 0;
    throw new InputError(
      `no call to import: "${name}" ${finding}${isOutOfRange ? '' : `. ${hint}`}`,
    );
  }
  if (callsWithoutWait > calls / 2) {
    throw new InputError(
      `${callsWithoutWait} of the ${calls} calls in "${name}" have no annotation "waitTime", so ` +
        'their completion times are unknown; export the records with all their annotations',
    );
  }
  if (failedCalls < calls) return history;
  throw new InputError(
    `all ${calls} calls failed, so "${name}" says nothing of the cluster's load. OpenWhisk is ` +
      'probably set to store only failures; record a while with store-blocking-result-level and ' +
      'store-non-blocking-result-level at STORE_ALWAYS',
  );
}
