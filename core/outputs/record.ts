// A scan's outputs as its record holds them. Their verdict and decision are derived, as the scan's own are.
import * as z from 'zod';
import { removedSchema } from '../contract/outputs';
import { REFUSAL_REASONS } from '../contract/vocabulary';
import { analysesSchema, outlineSchema } from '../report/analysis';

const refusalSchema = z.object({ reason: z.enum(REFUSAL_REASONS) });
/** The hash names the file in the bucket. */
const fileFields = { hash: z.string(), sizeBytes: z.int() };

const storedCopySchema = outlineSchema.extend({
  ...fileFields,
  removed: z.array(removedSchema),
  analyses: analysesSchema,
});

const storedTextSchema = z.object({
  ...fileFields,
  isComplete: z.boolean(),
  redacted: z.record(z.string(), z.int()),
  hiddenCharacters: z.int(),
});

export const storedOutputsSchema = z.object({
  safeCopy: z.union([storedCopySchema, refusalSchema]).optional(),
  text: z.union([storedTextSchema, refusalSchema]).optional(),
});

/** Every file that any attempt may have stored. Each is noted before it is written, so an erasure knows of it. */
export const outputFilesSchema = z.object({ hashes: z.array(z.string()), discardAt: z.int().optional() });

export type StoredOutputs = z.infer<typeof storedOutputsSchema>;
export type StoredCopy = z.infer<typeof storedCopySchema>;
export type OutputFiles = z.infer<typeof outputFilesSchema>;
