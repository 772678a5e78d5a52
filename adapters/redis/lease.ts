import type { Redis } from './redis';

// The key counts as free if it never expires, or if it has more time left than a lease lasts, which
// means that Redis's clock was set back. The script works on a full Redis too: a renewal needs no
// memory, and Redis allows any write in a script that has begun with a deletion.
const CLAIM = `
local holder = redis.pcall('get', KEYS[1])
if holder == ARGV[1] then return redis.call('pexpire', KEYS[1], ARGV[2]) end
local leftMs = redis.call('pttl', KEYS[1])
if leftMs >= 0 and leftMs <= tonumber(ARGV[2]) then return 0 end
redis.call('del', KEYS[1])
redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])
return 1`;

const RELEASE = `
if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('del', KEYS[1]) end`;

/**
 * A key that has one holder at a time. A holder whose process was frozen learns at its next claim
 * that it has lost the lease.
 */
export class Lease {
  constructor(
    private readonly redis: Redis,
    private readonly key: string,
    private readonly holder: string,
    private readonly durationMs: number,
  ) {}

  /** Takes or renews it, unless another has it. */
  async claim(): Promise<boolean> {
    return (await this.redis.eval(CLAIM, 1, this.key, this.holder, this.durationMs)) === 1;
  }

  async release(): Promise<void> {
    await this.redis.eval(RELEASE, 1, this.key, this.holder);
  }
}
