import { z } from 'zod';
import { InputError, parseInput } from '../../lib/input-error';
import { activationRecordSchema, type Activation } from './activation-record';
import { readJsonFile } from '../files/json-file';
import { readLines } from '../files/lines';

/** One JSON document is read whole. A file with a record on each line has no such limit. */
const MAX_DOCUMENT_MB = 256;
/** A record's result may take 1 MB, and its log 10. */
const MAX_LINE_CHARACTERS = 16 * 2 ** 20;

/** What CouchDB's `_all_docs` and `_find`, and Elasticsearch's `_search`, put around records. */
interface Envelope {
  readonly rows?: unknown;
  readonly doc?: unknown;
  readonly docs?: unknown;
  readonly hits?: unknown;
  readonly _source?: unknown;
  readonly activationId?: unknown;
}

/** The records of a JSON or JSON Lines file, with undefined for a document that is no activation. */
export async function* readActivationFile(path: string): AsyncGenerator<Activation | undefined> {
  let position = 0;
  for await (const value of valuesIn(path)) {
    for (const document of documentsIn(value)) {
      position++;
      yield document?.activationId === undefined
        ? undefined
        : parseInput(activationRecordSchema, document, `${path}, record ${position}`);
    }
  }
}

async function* valuesIn(path: string): AsyncGenerator<unknown> {
  let refusal: InputError;
  try {
    return yield await readJsonFile(z.unknown(), path, MAX_DOCUMENT_MB);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    refusal = new InputError(
      `${error.message}. Activation records come as one JSON list of up to ${MAX_DOCUMENT_MB} MB, ` +
        'or as one record on each line',
    );
  }
  let lines = 0;
  try {
    for await (const line of readLines(path, MAX_LINE_CHARACTERS)) {
      yield JSON.parse(line);
      lines++;
    }
  } catch (error) {
    if (lines === 0) throw refusal;
    if (!(error instanceof SyntaxError)) throw error;
    // The parser's own message would quote the file, which may hold a secret.
    throw new InputError(`cannot read ${path}: the line after record ${lines} is not JSON`);
  }
  if (lines === 0) throw refusal;
}

function documentsIn(value: unknown, depth = 0): (Envelope | null)[] {
  const envelope = value as Envelope | null;
  const inside =
    envelope?.rows ?? envelope?.doc ?? envelope?.docs ?? envelope?.hits ?? envelope?._source;
  // The deepest known nesting is a list of Elasticsearch's answers, with the records at
  // `hits.hits[]._source`.
  if (depth > 5 || envelope?.activationId !== undefined) return [envelope];
  if (Array.isArray(value)) return value.flatMap((item) => documentsIn(item, depth + 1));
  return inside === undefined ? [envelope] : documentsIn(inside, depth + 1);
}
