// What a scan can hand back beside its result.
import * as z from 'zod';
import { fileHashSchema, pathSchema } from './findings';
import { decisionSchema } from './policy';
import { FILE_NAMES, OUTPUT_NAMES, REFUSAL_REASONS, REMOVED_NAMES, VERDICTS } from './vocabulary';

export const outputNameSchema = z.enum(OUTPUT_NAMES);
export const fileNameSchema = z.enum(FILE_NAMES);
export const removedSchema = z.strictObject({ name: z.enum(REMOVED_NAMES), path: pathSchema });
export const refusedOutputSchema = z.strictObject({
  status: z.literal('refused'),
  reason: z.enum(REFUSAL_REASONS),
});

export const safeCopySchema = z.strictObject({
  status: z.literal('done'),
  filename: z.string().describe("The uploader's name without its folders, and with the copy's extension."),
  type: z.string(),
  media_type: z.string(),
  size_bytes: z.int(),
  file_hash: fileHashSchema,
  removed: z.array(removedSchema).describe('What the original has and the copy lacks.'),
  verdict: z.enum(VERDICTS),
  decision: decisionSchema.optional(),
});

export const textOutputSchema = z.strictObject({
  status: z.literal('done'),
  size_bytes: z.int(),
  complete: z.boolean().describe('False if any text went unread, or was left out as unchecked.'),
  redacted: z.record(z.string(), z.int()).describe('How many values of each type were replaced.'),
  hidden_characters: z.int().describe('How many were left out because a person does not see them.'),
});

export const outputsSchema = z.strictObject({
  safe_copy: z.union([safeCopySchema, refusedOutputSchema]).optional(),
  text: z.union([textOutputSchema, refusedOutputSchema]).optional(),
});

export const downloadSchema = z.strictObject({ url: z.url(), expires_at: z.iso.datetime() });

export type Removed = z.infer<typeof removedSchema>;
export type RefusedOutput = z.infer<typeof refusedOutputSchema>;
export type SafeCopy = z.infer<typeof safeCopySchema>;
export type TextOutput = z.infer<typeof textOutputSchema>;
export type Outputs = z.infer<typeof outputsSchema>;
export type Download = z.infer<typeof downloadSchema>;
