// The request and the answer of `POST /v1/text`.

import * as z from 'zod';
import { findingSchema, gapSchema, redactionSchema, textResultSchema } from './findings';
import { LIMITS } from './limits';
import { decisionSchema, policySchema } from './policy';

const DETAIL = 'Needs `?include=details`.';

export const textRequestSchema = z.object({
  text: z.string().describe(`At most ${LIMITS.textRequestBytes} bytes as UTF-8.`),
  policy: z
    .union([policySchema, z.string(), z.null()])
    .optional()
    .describe('A policy, or the name of one that the service has. The answer then has a `decision`.'),
  redact: redactionSchema
    .nullish()
    .describe(
      'Adds `redacted` to the answer: `true` for whatever is found, or a list of `pii` and `secret` conditions.',
    ),
});

export const textCheckSchema = z.strictObject({
  verdict: z.enum(['clean', 'toxic']),
  text: textResultSchema,
  decision: decisionSchema.optional(),
  redacted: z
    .string()
    .optional()
    .describe(
      'The text, with findings replaced by `[TYPE]`, and with `[UNCHECKED]` for what was not searched for a listed type. Needs `redact`.',
    ),
  findings: z.array(findingSchema).optional().describe(DETAIL),
  gaps: z.array(gapSchema).optional().describe(DETAIL),
  language: z
    .string()
    .nullable()
    .optional()
    .describe(`The dominant language (ISO 639-1), or null if it cannot be detected. ${DETAIL}`),
  engine: z.string().optional().describe(DETAIL),
  model: z.string().nullable().optional().describe(`The text model that judged it, or null. ${DETAIL}`),
  notes: z
    .array(z.string())
    .optional()
    .describe(`Sentences about how the text was judged, such as that no text model is in use. ${DETAIL}`),
});

export type TextCheck = z.infer<typeof textCheckSchema>;
