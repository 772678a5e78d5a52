import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import type { ReasonCounts } from '../../adapters/process/reason-counts';
import { selectionRequestSchema, feedbackSchema } from '../core/messages';
import type { Caller, Callers } from './callers';
import type { ClusterFollower } from './cluster-follower';
import { RateLimit } from './refusal';
import { responses, selectedSchema, statusSchema, variantListSchema } from './replies';
import type { SelectorSettings } from './settings';
import type { Tenant } from './tenant';

/** A listing of a thousand variants costs as much as hundreds of selections. */
const LISTINGS_PER_SECOND = 10;

export interface RouteDependencies {
  readonly settings: SelectorSettings;
  readonly callers: Callers;
  readonly cluster: ClusterFollower;
  readonly refused: ReasonCounts;
  readonly fallbacks: ReasonCounts;
  readonly tenantOf: (namespace: string) => Tenant;
}

/** Fastify routes by these declarations, validates by them and writes /openapi.json from them. */
export function addRoutes(app: FastifyInstance, dependencies: RouteDependencies): void {
  addTenantRoutes(app, dependencies);
  addOpenRoutes(app, dependencies);
}

/** These need an OpenWhisk key, and serve only its namespace. */
function addTenantRoutes(
  app: FastifyInstance,
  { settings, callers, cluster, tenantOf }: RouteDependencies,
): void {
  const routes = app.decorateRequest('caller').withTypeProvider<ZodTypeProvider>();

  routes.route({
    method: 'POST',
    url: '/v1/select',
    schema: {
      operationId: 'select',
      summary: 'Choose an action for a task',
      body: selectionRequestSchema,
      response: responses(selectedSchema),
    },
    onRequest: admit(callers, new RateLimit(settings.WHISKRANK_SELECTOR_RATE, 'selections')),
    handler: async (request) => {
      const { namespace, api } = callerOf(request);
      await cluster.wake();
      return tenantOf(namespace).select(request.body, api);
    },
  });

  routes.route({
    method: 'POST',
    url: '/v1/feedback',
    schema: {
      operationId: 'report',
      summary: 'Report how a selection went',
      body: feedbackSchema,
      response: responses(z.looseObject({})),
    },
    onRequest: admit(callers, new RateLimit(settings.WHISKRANK_SELECTOR_RATE, 'reports')),
    handler: (request) => {
      const { namespace } = callerOf(request);
      const { selectionId, ...feedback } = request.body;
      tenantOf(namespace).report(selectionId, feedback);
      if (feedback.activationId) cluster.noteAnswered(namespace, feedback.activationId);
      return {};
    },
  });

  routes.route({
    method: 'GET',
    url: '/v1/variants',
    schema: {
      operationId: 'variants',
      summary: 'List your variants and their figures',
      response: responses(variantListSchema),
    },
    onRequest: admit(callers, new RateLimit(LISTINGS_PER_SECOND, 'listings')),
    handler: (request) => {
      const { namespace, api } = callerOf(request);
      return tenantOf(namespace).list(api);
    },
  });
}

/** These need no key, so they must name no tenant. */
function addOpenRoutes(
  app: FastifyInstance,
  { settings, cluster, refused, fallbacks }: RouteDependencies,
): void {
  app.withTypeProvider<ZodTypeProvider>().route({
    method: 'GET',
    url: '/status',
    schema: {
      operationId: 'status',
      summary: 'Counts for the operator',
      security: [],
      response: responses(statusSchema),
    },
    handler: () => ({
      selector: settings.WHISKRANK_SELECTOR,
      following: cluster.isFollowing,
      refused: refused.toJSON(),
      fallbacks: fallbacks.toJSON(),
    }),
  });

  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());
}

/** A hook that checks the caller's key and rate, before any of the body is read. */
function admit(callers: Callers, limit: RateLimit): (request: FastifyRequest) => Promise<void> {
  return async (request) => {
    const address = request.socket.remoteAddress ?? '';
    const caller = await callers.identify(request.headers.authorization, address);
    await limit.take(caller.namespace);
    request.setDecorator('caller', caller);
  };
}

function callerOf(request: FastifyRequest): Caller {
  return request.getDecorator<Caller>('caller');
}
