import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 0.25;
const ITEMS_PER_PIECE = 32;

/**
 * The JSON of plain data that nothing changes meanwhile. Calls are answered between its pieces,
 * since a large cluster's checkpoint takes longer to write than any of them can wait.
 */
export async function jsonInTurns(value: unknown): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let turnStartedMs = -Infinity;
  for (const piece of piecesOf(value)) {
    pieces.push(Buffer.from(piece));
    if (performance.now() - turnStartedMs < TURN_MS) continue;
    await nextTurn();
    turnStartedMs = performance.now();
  }
  return Buffer.concat(pieces);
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
