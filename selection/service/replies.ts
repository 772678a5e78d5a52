// The bodies of the selector's replies. They are loose objects, so that the OpenAPI document leaves
// room for fields that a later version adds.
import { z } from 'zod';
import type { Selected, VariantList } from '../client/client';
import { CRITERIA } from '../core/criteria';
import { STATUS_BY_REASON } from './refusal';

const actionSchema = z.string().describe('/namespace/[package/]action');
const countsSchema = z.record(z.string(), z.int());

export const selectedSchema: z.ZodType<Selected> = z.looseObject({
  selectionId: z.string().describe('For one report to /v1/feedback.'),
  action: actionSchema,
});

export const variantListSchema: z.ZodType<VariantList> = z.looseObject({
  variants: z.array(
    z.looseObject({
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
  ignored: z.array(z.looseObject({ action: actionSchema, reason: z.string() })),
});

export const statusSchema = z.looseObject({
  selector: z.string(),
  following: z.boolean().describe('Whether it reads the event stream. Not while nobody selects.'),
  refused: countsSchema,
  fallbacks: countsSchema,
});

const refusalSchema = z.looseObject({
  error: z.string(),
  reason: z.enum(Object.keys(STATUS_BY_REASON)),
  criterion: z.enum(CRITERIA).optional().describe('With no-match: the first that left no variant.'),
});

interface Response<Schema> {
  readonly description: string;
  readonly content: { readonly 'application/json': { readonly schema: Schema } };
}

/** A route's responses: `schema` when it succeeds, and a refusal under any other status. */
export function responses<Schema extends z.ZodType>(
  schema: Schema,
): { 200: Response<Schema>; default: Response<typeof refusalSchema> } {
  const reasons = Object.entries(STATUS_BY_REASON).map(([name, status]) => `${status} ${name}`);
  return { 200: response('Done.', schema), default: response(reasons.join(', '), refusalSchema) };
}

function response<Schema>(description: string, schema: Schema): Response<Schema> {
  return { description, content: { 'application/json': { schema } } };
}
