import { Turns } from '../adapters/process/turns';
import { TextChunks } from '../lib/text-chunks';

const ITEMS_PER_PIECE = 32;

/**
 * The JSON of plain data that nothing changes meanwhile. Calls are answered between its pieces,
 * since a large cluster's takes longer to write than any of them can wait.
 */
export async function jsonInTurns(value: unknown): Promise<Buffer> {
  const text = new TextChunks();
  await addJsonInTurns(text, value, new Turns());
  return Buffer.concat(text.chunks());
}

export async function addJsonInTurns(
  text: TextChunks,
  value: unknown,
  turns: Turns,
): Promise<void> {
  for (const piece of piecesOf(value)) {
    if (turns.isOver) await turns.next();
    text.add(piece);
  }
}

function* piecesOf(value: unknown): Generator<string> {
  if (typeof value !== 'object' || value === null) return yield JSON.stringify(value);
  const isArray = Array.isArray(value);
  yield isArray ? '[' : '{';
  if (isArray && value.length > ITEMS_PER_PIECE) {
    for (let start = 0; start < value.length; start += ITEMS_PER_PIECE) {
      const items = JSON.stringify(value.slice(start, start + ITEMS_PER_PIECE)).slice(1, -1);
      yield start > 0 ? `,${items}` : items;
    }
  } else {
    const fields = Object.entries(value).filter(([, item]) => item !== undefined);
    for (const [index, [key, item]] of fields.entries()) {
      yield `${index > 0 ? ',' : ''}${isArray ? '' : `${JSON.stringify(key)}:`}`;
      yield* piecesOf(item);
    }
  }
  yield isArray ? ']' : '}';
}
