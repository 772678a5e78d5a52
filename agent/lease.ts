import type { Redis } from '../adapters/redis';

export const LEASE_RENEWAL_MS = 200;
/** With one renewal's time, the longest that a dead agent keeps its standby waiting. */
const LEASE_MS = 1200;

// Renewing needs no memory, so the holder keeps the lease while Redis is full. A key that
// never expires is no agent's lease.
const CLAIM = `
local holder = redis.pcall('get', KEYS[1])
if holder == ARGV[1] then return redis.call('pexpire', KEYS[1], ARGV[2]) end
if holder and redis.call('pttl', KEYS[1]) >= 0 then return 0 end
redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])
return 1`;

const RELEASE = `
if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('del', KEYS[1]) end`;

/**
 * Says which agent answers. A holder that was frozen learns of its loss only at its next claim;
 * until then two may answer, which does no harm, as the plugin takes one answer for a call.
 */
export class Lease {
  constructor(
    private readonly redis: Redis,
    private readonly key: string,
    private readonly agentId: string,
  ) {}

  /** Takes or renews it, unless another has it. */
  async claim(): Promise<boolean> {
    return (await this.redis.eval(CLAIM, 1, this.key, this.agentId, LEASE_MS)) === 1;
  }

  async release(): Promise<void> {
    await this.redis.eval(RELEASE, 1, this.key, this.agentId);
  }
}
