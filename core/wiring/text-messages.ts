// What the `text` and `model` functions are asked, and what they answer.

import * as z from 'zod';
import { conditionSchema, redactionSchema } from '../contract/findings';
import { textAnalysisSchema } from '../report/analysis';

export const textEventSchema = z.union([
  /** From the API: a whole text. */
  z.object({
    text: z.string(),
    redact: redactionSchema,
    requested: z.array(conditionSchema).default([]),
  }),
  /** From a scanner: a request to the transformer, whose own protocol describes it. */
  z.object({ passages: z.looseObject({}) }),
  /** Loads the model, and is answered with a `ModelStatus`. */
  z.object({ keepWarm: z.literal(true) }),
]);

export const checkedTextSchema = z.object({ analysis: textAnalysisSchema, redacted: z.string().optional() });

/** `problem` says why the set is not in use, or not published. */
export const modelStatusSchema = z.object({
  id: z.string(),
  problem: z.string().optional(),
  isDeferred: z.boolean().optional(),
});

export type TextEvent = z.infer<typeof textEventSchema>;
export type CheckedText = z.infer<typeof checkedTextSchema>;
export type ModelStatus = z.infer<typeof modelStatusSchema>;
