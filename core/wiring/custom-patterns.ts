// The operator's own patterns, as they travel from the construct to the functions that read text.
import * as z from 'zod';
import { packedList } from './packed';

const customPatternSchema = z.object({
  type: z.string(),
  regex: z.string(),
  near: z.array(z.string()).optional(),
});
export type CustomPattern = z.infer<typeof customPatternSchema>;

export const packedPatternsSchema = packedList(customPatternSchema);
