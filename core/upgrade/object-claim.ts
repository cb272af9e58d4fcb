import * as z from 'zod';
import { hasThreatTag } from '../guard/tags';

const oldClaimSchema = z.looseObject({ tags: z.array(z.tuple([z.string(), z.string()])).optional() });

/** A claim that did not yet say who tagged its object as a threat. Its `tags` are those that we wrote. */
export function upgradeObjectClaim(data: unknown): unknown {
  const claim = oldClaimSchema.parse(data);
  return { ...claim, threatTagger: hasThreatTag(new Map(claim.tags)) ? 'ours' : undefined };
}
