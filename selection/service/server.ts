import { once } from 'node:events';
import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fastifySwagger } from '@fastify/swagger';
import { errorCodes, fastify, type FastifyInstance, type FastifyReply } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import type { z } from 'zod';
import type { ReasonCounts } from '../../adapters/process/reason-counts';
import { VERSION } from '../../adapters/process/version';
import { InputError, messageOf, parseInput } from '../../lib/input-error';
import { Refusal, STATUS_BY_REASON } from './refusal';
import { addRoutes, type RouteDependencies } from './routes';

const MAX_BODY_BYTES = 4096;
const MAX_CONNECTIONS = 2048;
const REQUEST_TIMEOUT_MS = 5000;
/** Node's default. With Fastify's 72 s, idle callers would use up the connections. */
const IDLE_CONNECTION_MS = 5000;
/** Slows a caller that retries at once, which would otherwise keep a core busy with refusals. */
const REFUSAL_DELAY_MS = 250;
const HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
const HEADERS_BY_STATUS: Record<number, Record<string, string>> = {
  401: { 'www-authenticate': 'Basic realm="OpenWhisk"' },
  413: { connection: 'close' },
  429: { 'retry-after': '1' },
};

const NO_ROUTE = new Refusal('no-route', 'no such route; GET /openapi.json describes them');
const NOT_JSON = new Refusal('bad-request', 'the body is not JSON in UTF-8');
const TOO_LARGE = new Refusal(
  'too-large',
  `a body may have at most ${MAX_BODY_BYTES} bytes; send the input's size, not the input`,
);

/** Starts the selector's HTTP server, and resolves once it listens. */
export async function serve(dependencies: RouteDependencies): Promise<Server> {
  const { settings, refused } = dependencies;
  const app = createApp(refused);
  useJsonBodies(app);
  await useOpenApi(app);
  addRoutes(app, dependencies);
  await app.ready();
  const { server } = app;
  server.maxConnections = MAX_CONNECTIONS;
  try {
    // For `localhost`, Fastify's own listen() would open a second server that lacks our limit.
    server.listen(settings.WHISKRANK_SELECTOR_PORT, settings.WHISKRANK_SELECTOR_HOST);
    await once(server, 'listening');
  } catch (error) {
    const advice = 'set WHISKRANK_SELECTOR_HOST or WHISKRANK_SELECTOR_PORT';
    throw new InputError(`${messageOf(error)}; ${advice}`);
  }
  return server;
}

function createApp(refused: ReasonCounts): FastifyInstance {
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: IDLE_CONNECTION_MS,
    http: { headersTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 1000 },
    exposeHeadRoutes: false,
    // The strict schemas refuse these keys like any unknown one, and name them in the message.
    onProtoPoisoning: 'ignore',
    onConstructorPoisoning: 'ignore',
    // Called for a path that cannot be decoded.
    frameworkErrors: (_error, _request, reply) => void refuse(reply, NO_ROUTE, refused),
  });
  app.addHook('onRequest', (request, reply, done) => {
    reply.headers(HEADERS);
    // A not-found handler would run only after the body had been read and parsed.
    done(request.is404 ? NO_ROUTE : undefined);
  });
  app.setErrorHandler((error, _request, reply) => refuse(reply, refusalOf(error), refused));
  return app;
}

/** Bodies are JSON whatever their Content-Type says, so that a plain `curl -d` works. */
function useJsonBodies(app: FastifyInstance): void {
  app.addHook('onRequest', (request, _reply, done) => {
    request.raw.headers['content-type'] = 'application/json';
    done();
  });
  // The provider's own validator words its errors differently from the rest of the program.
  app.setValidatorCompiler<z.ZodType>(({ schema }) => (body) => {
    try {
      return { value: parseInput(schema, body, 'the request') };
    } catch (error) {
      return { error: new Refusal('bad-request', messageOf(error)) };
    }
  });
  // TypeScript checks replies against their schemas, so they are not validated again here.
  app.setSerializerCompiler(() => (body) => JSON.stringify(body));
}

async function useOpenApi(app: FastifyInstance): Promise<void> {
  const description = `A body may have at most ${MAX_BODY_BYTES} bytes.`;
  await app.register(fastifySwagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: '3.1.0',
      info: { title: 'WhiskRank model selection', version: VERSION, description },
      components: {
        securitySchemes: {
          key: { type: 'http', scheme: 'basic', description: 'Your OpenWhisk key, UUID:KEY.' },
        },
      },
      security: [{ key: [] }],
    },
  });
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof errorCodes.FST_ERR_CTP_BODY_TOO_LARGE) return TOO_LARGE;
  // Fastify gives this status to a body that is empty, malformed or cut short.
  if ((error as { statusCode?: number }).statusCode === 400) return NOT_JSON;
  return new Refusal('internal', "the selector's log has the cause", { cause: error });
}

async function refuse(
  reply: FastifyReply,
  { reason, message, details }: Refusal,
  refused: ReasonCounts,
): Promise<void> {
  refused.add(reason, details.cause ? messageOf(details.cause) : undefined);
  const status = STATUS_BY_REASON[reason];
  if (status === 429 || status === 401) await sleep(REFUSAL_DELAY_MS);
  await reply
    .status(status)
    .headers({ ...HEADERS, ...HEADERS_BY_STATUS[status] })
    .send({ error: message, reason, criterion: details.criterion });
}
