import { parseJson } from '../../lib/parse-json';
import { figuresSchema, type Figures } from '../core/figures';
import type { Redis } from '../../adapters/redis/redis';

/** The hash expires, so that a deleted namespace does not leave it in Redis for ever. */
const LIFETIME_S = 90 * 86_400;
/** Commands are kept small, because Redis runs one at a time and placements wait meanwhile. */
const FIELDS_PER_COMMAND = 100;

/** One namespace's learned figures, in one hash by action. */
export class FigureStore {
  constructor(
    private readonly redis: Redis,
    private readonly key: string,
  ) {}

  /** Undefined for those that are malformed or of another version. */
  async read(): Promise<Map<string, Figures | undefined>> {
    const saved = new Map<string, Figures | undefined>();
    let cursor = '0';
    do {
      const [next, pairs] = await this.redis.hscan(this.key, cursor, 'COUNT', FIELDS_PER_COMMAND);
      for (let at = 0; at < pairs.length; at += 2) {
        saved.set(pairs[at]!, parseJson(figuresSchema, pairs[at + 1]!));
      }
      cursor = next;
    } while (cursor !== '0');
    return saved;
  }

  /** Undefined figures are deleted. */
  async write(changes: readonly (readonly [string, Figures | undefined])[]): Promise<void> {
    for (let start = 0; start < changes.length; start += FIELDS_PER_COMMAND) {
      const pipeline = this.redis.pipeline();
      for (const [name, figures] of changes.slice(start, start + FIELDS_PER_COMMAND)) {
        if (figures) pipeline.hset(this.key, name, JSON.stringify(figures));
        else pipeline.hdel(this.key, name);
      }
      const replies = await pipeline.expire(this.key, LIFETIME_S).exec();
      for (const [error] of replies ?? []) if (error) throw error;
    }
  }
}
