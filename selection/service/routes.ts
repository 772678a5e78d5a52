import type { z } from 'zod';
import type { Logger } from '../../adapters/process/logger';
import type { OpenWhiskAddress } from '../../adapters/openwhisk/request';
import { ReasonCounts } from '../../adapters/process/reason-counts';
import { messageOf, parseInput } from '../../lib/input-error';
import { askSchema, feedbackSchema } from '../core/messages';
import { Callers, type Caller } from './callers';
import type { ClusterFollower } from './cluster-follower';
import { openApiDocument } from './openapi';
import { RateLimit, Refusal, STATUS_BY_REASON } from './refusal';
import type { SelectorSettings } from './settings';
import type { Tenant } from './tenant';

/** A listing of a thousand variants costs as much as hundreds of selections. */
const LISTINGS_PER_SECOND = 10;
/** A caller's own mistakes are counted, and left out of the log. */
const UNLOGGED_REASONS = ['bad-request', 'no-route', 'no-match', 'unknown-selection'];

export interface Incoming {
  /** As in `POST /v1/select`. */
  readonly route: string;
  readonly authorization: string | undefined;
  readonly address: string;
  readBody(): Promise<unknown>;
}

export interface Reply {
  readonly status: number;
  readonly body: object;
}

interface Parts {
  tenantOf(namespace: string): Tenant;
  readonly controller: OpenWhiskAddress;
  readonly cluster: ClusterFollower;
  readonly fallbacks: ReasonCounts;
  readonly logger: Logger;
}

/** What openapi.ts describes. */
export class Routes {
  private readonly callers: Callers;
  private readonly limits: Record<'select' | 'feedback' | 'list', RateLimit>;
  private readonly refused: ReasonCounts;
  private readonly description = openApiDocument();

  constructor(
    private readonly settings: SelectorSettings,
    private readonly parts: Parts,
  ) {
    this.callers = new Callers(parts.controller);
    this.limits = {
      select: new RateLimit(settings.WHISKRANK_SELECTOR_RATE, 'selections'),
      feedback: new RateLimit(settings.WHISKRANK_SELECTOR_RATE, 'reports'),
      list: new RateLimit(LISTINGS_PER_SECOND, 'listings'),
    };
    this.refused = new ReasonCounts(parts.logger, 'refused a request', UNLOGGED_REASONS);
  }

  /** Never rejects. */
  async answer(incoming: Incoming): Promise<Reply> {
    try {
      return { status: 200, body: await this.route(incoming) };
    } catch (cause) {
      const { reason, message, details } =
        cause instanceof Refusal
          ? cause
          : new Refusal('internal', "the selector's log has the cause", { cause });
      this.refused.add(reason, details.cause ? messageOf(details.cause) : undefined);
      const body = { error: message, reason, criterion: details.criterion };
      return { status: STATUS_BY_REASON[reason], body };
    }
  }

  private async route(incoming: Incoming): Promise<object> {
    const { tenantOf, cluster, fallbacks } = this.parts;
    switch (incoming.route) {
      case 'POST /v1/select': {
        const { namespace, api } = await this.admit(incoming, this.limits.select);
        const ask = await bodyOf(incoming, askSchema);
        await cluster.wake();
        return tenantOf(namespace).select(ask, api);
      }
      case 'POST /v1/feedback': {
        const { namespace } = await this.admit(incoming, this.limits.feedback);
        const { selectionId, ...feedback } = await bodyOf(incoming, feedbackSchema);
        tenantOf(namespace).report(selectionId, feedback);
        if (feedback.activationId) cluster.noteAnswered(namespace, feedback.activationId);
        return {};
      }
      case 'GET /v1/variants': {
        const { namespace, api } = await this.admit(incoming, this.limits.list);
        return tenantOf(namespace).list(api);
      }
      case 'GET /status': {
        const selector = this.settings.WHISKRANK_SELECTOR;
        return { selector, following: cluster.isFollowing, refused: this.refused, fallbacks };
      }
      case 'GET /openapi.json':
        return this.description;
      default:
        throw new Refusal('no-route', 'no such route; GET /openapi.json describes them');
    }
  }

  private async admit({ authorization, address }: Incoming, limit: RateLimit): Promise<Caller> {
    const caller = await this.callers.identify(authorization, address);
    await limit.take(caller.namespace);
    return caller;
  }
}

async function bodyOf<Schema extends z.ZodType>(
  incoming: Incoming,
  schema: Schema,
): Promise<z.output<Schema>> {
  const body = await incoming.readBody();
  try {
    return parseInput(schema, body, 'the request');
  } catch (error) {
    throw new Refusal('bad-request', messageOf(error));
  }
}
