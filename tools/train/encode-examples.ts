import type { Encoder } from '../../inspect/engines/text/transformer/encoder';
import { featuresOf } from '../../inspect/engines/text/transformer/features';
import { HEAD_LABELS } from '../../inspect/engines/text/transformer/head';
import type { Example, Source } from './examples';
import type { EncodedExample } from './fit-head';

/** Noisy labels count for less. The written sentences are few, and are all that speaks up for identity groups. */
const WEIGHTS: Record<Source, number> = {
  civil: 0.3,
  'civil-unmarked': 0.15,
  wiki: 1.5,
  chat: 1,
  german: 1.5,
  brazilian: 0.5,
  technical: 1,
  plain: 1,
  scraps: 1,
  forms: 2,
  swearing: 1,
  written: 2,
};
const WRITTEN_HARMLESS_WEIGHT = 4;

export async function encodeExamples(encoder: Encoder, examples: Example[]): Promise<EncodedExample[]> {
  const encoded: EncodedExample[] = [];
  for (const { source, isEnglish, isToxic, rudeness, label, ...example } of examples) {
    const excerpts = [];
    for (const excerpt of example.excerpts) excerpts.push(await featuresOf(encoder, excerpt, isEnglish));
    const weight = source === 'written' && !isToxic ? WRITTEN_HARMLESS_WEIGHT : WEIGHTS[source];
    // Only Comprehend tells harassment from an insult.
    const name = label === 'HARASSMENT_OR_ABUSE' ? 'INSULT' : label;
    const place = (HEAD_LABELS as readonly unknown[]).indexOf(name);
    encoded.push({
      excerpts,
      target: isToxic ? 1 : (rudeness ?? 0),
      weight,
      label: place < 0 ? undefined : place,
    });
  }
  return encoded;
}
