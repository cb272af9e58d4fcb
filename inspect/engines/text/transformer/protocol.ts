// What a scanner and the function that holds the model say to each other.
import * as z from 'zod';
import { TOXIC_LABELS } from '../../../../core/contract/vocabulary';

/** The most important passage comes first, as the model stops when its budget is spent. */
export const transformerRequest = z.object({
  passages: z.array(z.object({ text: z.string(), isEnglish: z.boolean() })),
  /** Texts to search for names and addresses. */
  namesIn: z.array(z.string()).optional(),
});

/** The worst excerpt of each passage that was read, in the order of the request. */
export const transformerReply = z.object({
  passages: z.array(z.object({ logOdds: z.number(), labels: z.array(z.enum(TOXIC_LABELS)) })),
  /** For each text of `namesIn`, in UTF-16 units. */
  names: z
    .array(z.array(z.object({ type: z.string(), score: z.number(), start: z.int(), end: z.int() })))
    .optional(),
});

export type TransformerRequest = z.infer<typeof transformerRequest>;
export type TransformerReply = z.infer<typeof transformerReply>;
export type ModelScore = TransformerReply['passages'][number];

export type Transformer = (request: TransformerRequest, signal?: AbortSignal) => Promise<TransformerReply>;
