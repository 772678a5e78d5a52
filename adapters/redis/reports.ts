import type { z } from 'zod';
import { parseJson } from '../../lib/parse-json';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import {
  agentReportSchema,
  controllerReportSchema,
  REPORT_LIFETIME_MS,
  reportTimeSchema,
  type AgentReport,
  type ControllerReport,
} from '../../core/protocol/reports';
import { unlessWrongType, type Redis } from './redis';
import { redisTimeMs } from './clock';

export type Aged<Report> = Report & {
  readonly id: string;
  readonly ageMs: number;
  readonly isLive: boolean;
};

export interface Reports {
  readonly agents: Aged<AgentReport>[];
  readonly controllers: Aged<ControllerReport>[];
  /** The writers of the reports that this version cannot read. */
  readonly unreadable: string[];
}

export async function readReports(redis: Redis, keys: RedisKeys): Promise<Reports> {
  const [agents, controllers, nowMs] = await Promise.all([
    unlessWrongType(redis.hgetall(keys.agents), { [keys.agents]: '' }),
    unlessWrongType(redis.hgetall(keys.controllers), { [keys.controllers]: '' }),
    redisTimeMs(redis),
  ]);
  const unreadable: string[] = [];
  const read = <Report extends { atMs: number }>(
    schema: z.ZodType<Report>,
    texts: Record<string, string>,
  ): Aged<Report>[] =>
    Object.entries(texts).flatMap(([id, text]) => {
      const report = parseJson(schema, text);
      const { atMs } = report ?? parseJson(reportTimeSchema, text) ?? { atMs: nowMs };
      // A report from the future is from before Redis's clock was set back, and is stale too.
      const ageMs = Math.abs(nowMs - atMs);
      const isLive = ageMs < REPORT_LIFETIME_MS;
      if (!report && isLive) unreadable.push(id);
      return report ? [{ ...report, id, ageMs, isLive }] : [];
    });
  return {
    agents: read(agentReportSchema, agents),
    controllers: read(controllerReportSchema, controllers),
    unreadable,
  };
}
