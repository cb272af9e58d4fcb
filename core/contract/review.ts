// A person's decision on one scan, and what they are shown for it.

import * as z from 'zod';
import { pathSchema } from './findings';
import { LIMITS } from './limits';

export const REVIEW_ACTIONS = ['allow', 'block'] as const;

export const reviewRequestSchema = z.object({
  action: z.enum(REVIEW_ACTIONS),
  note: z.string().max(LIMITS.noteCharacters).nullish().describe('Why. It is shown in the history.'),
  reviewer: z
    .string()
    .max(LIMITS.subjectCharacters)
    .nullish()
    .describe('Your own name for the person who decided.'),
});

export const reviewSchema = z.strictObject({
  action: z.enum(REVIEW_ACTIONS),
  by: z.string().describe("The member's address or the key's name, with `reviewer` after it in brackets."),
  note: z.string().nullable(),
  at: z.iso.datetime(),
});

export const previewPartSchema = z.strictObject({
  path: pathSchema,
  pictures: z.array(z.string()).describe('JPEGs that the scanner drew, in base64.'),
  is_flagged: z.boolean().describe('A picture in it was flagged, so show none of them unasked.'),
  text: z
    .array(z.strictObject({ text: z.string(), finding: z.string().nullable() }))
    .describe("Excerpts, cut at each finding. They are the uploader's text: escape them."),
});

export const previewSchema = z.strictObject({
  status: z.enum(['pending', 'done']).describe('While it is `pending`, ask again.'),
  parts: z.array(previewPartSchema).describe('Those that the reasons name, as far as they can be shown.'),
});

export type ReviewRequest = z.infer<typeof reviewRequestSchema>;
export type Review = z.infer<typeof reviewSchema>;
export type PreviewPart = z.infer<typeof previewPartSchema>;
export type Preview = z.infer<typeof previewSchema>;
