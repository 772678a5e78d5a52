import { z } from 'zod';
import { VERSION } from '../../adapters/process/version';
import { CRITERIA } from '../core/criteria';
import { askSchema, feedbackSchema } from '../core/messages';
import type { Selected, VariantList } from '../client/client';
import { STATUS_BY_REASON } from './refusal';

export const MAX_BODY_BYTES = 4096;

const actionSchema = z.string().describe('/namespace/[package/]action');
const countsSchema = z.record(z.string(), z.int());

const selectedSchema: z.ZodType<Selected> = z.object({
  selectionId: z.string().describe('For one report to /v1/feedback.'),
  action: actionSchema,
});

const variantListSchema: z.ZodType<VariantList> = z.object({
  variants: z.array(
    z.object({
      action: actionSchema,
      task: z.string(),
      input: z.string().optional(),
      output: z.string().optional(),
      statedAccuracy: z.number(),
      meanConfidence: z.number().optional(),
      meanMs: z.number().optional().describe('Of recent warm calls, without the network.'),
      perUnitMs: z.number().optional().describe("What each unit of an input's size adds."),
      startMs: z.number().optional().describe('What a cold start adds.'),
      networkMs: z.record(z.string(), z.number()).describe('By client.'),
      failureShare: z.number().describe('Of recent calls.'),
    }),
  ),
  ignored: z.array(z.object({ action: actionSchema, reason: z.string() })),
});

const statusSchema = z.object({
  selector: z.string(),
  following: z.boolean().describe('Whether it reads the event stream. Not while nobody selects.'),
  refused: countsSchema,
  fallbacks: countsSchema,
});

const refusalSchema = z.object({
  error: z.string(),
  reason: z.enum(Object.keys(STATUS_BY_REASON)),
  criterion: z.enum(CRITERIA).optional().describe('With no-match: the first that left no variant.'),
});

export function openApiDocument(): object {
  const limit = `A body may have at most ${MAX_BODY_BYTES} bytes.`;
  return {
    openapi: '3.1.0',
    info: { title: 'WhiskRank model selection', version: VERSION, description: limit },
    components: {
      securitySchemes: {
        key: { type: 'http', scheme: 'basic', description: 'Your OpenWhisk key, UUID:KEY.' },
      },
    },
    security: [{ key: [] }],
    paths: {
      '/v1/select': {
        post: operation('select', 'Choose an action for a task', selectedSchema, askSchema),
      },
      '/v1/feedback': {
        post: operation('report', 'Report how a selection went', z.object({}), feedbackSchema),
      },
      '/v1/variants': {
        get: operation('variants', 'List your variants and their figures', variantListSchema),
      },
      '/status': {
        get: { ...operation('status', 'Counts for the operator', statusSchema), security: [] },
      },
    },
  };
}

function operation(id: string, summary: string, reply: z.ZodType, body?: z.ZodType): object {
  const reasons = Object.entries(STATUS_BY_REASON).map(([name, status]) => `${status} ${name}`);
  return {
    operationId: id,
    summary,
    requestBody: body && { required: true, content: contentOf(body) },
    responses: {
      200: { description: 'Done.', content: contentOf(reply) },
      default: { description: reasons.join(', '), content: contentOf(refusalSchema) },
    },
  };
}

function contentOf(schema: z.ZodType): object {
  return { 'application/json': { schema: z.toJSONSchema(schema, { io: 'input' }) } };
}
