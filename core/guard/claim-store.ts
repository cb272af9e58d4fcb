import * as z from 'zod';
import { sha256 } from '../accounts/secrets';
import { expiryAttribute, Records } from '../aws/records';
import type { Table } from '../aws/table';
import { upgradeObjectClaim } from '../upgrade/object-claim';
import { KEY_PREFIXES, OBJECT_CLAIM_FORMAT } from '../wiring/table-layout';
import { lastingVersionId, type ObjectVersion } from './object';
import { THREAT_TAGGERS } from './threat-tag';

const claimSchema = z.object({
  /** A hash, so that an erased scan leaves no name behind. */
  versionHash: z.string(),
  scanId: z.string(),
  /** The scan that it replaces, whose review it takes over. */
  earlierScanId: z.string().optional(),
  claimedAt: z.int(),
  expiresAt: z.int(),
  /** As last written. It tells the echo of our own tagging from a forgery once the scan is erased. */
  tags: z.array(z.tuple([z.string(), z.string()])).optional(),
  threatTagger: z.enum(THREAT_TAGGERS).optional(),
});

export type ObjectClaim = z.infer<typeof claimSchema>;

/** Without versioning, each write is identified by its ETag and time. So a claim for an old one never displaces a new one's. */
function hashOf(version: ObjectVersion): string {
  const { bucket, key, etag, modifiedAt } = version;
  return sha256(JSON.stringify([bucket, key, lastingVersionId(version) ?? [etag, modifiedAt]]));
}

const keyOf = (versionHash: string) => ({ pk: KEY_PREFIXES.object + versionHash, sk: 'claim' });

/** Which scan speaks for each version of a guarded object. */
export class ObjectClaimStore {
  private readonly records: Records<ObjectClaim>;

  constructor(table: Table) {
    this.records = new Records(
      table,
      claimSchema,
      (claim) => ({
        ...keyOf(claim.versionHash),
        ...expiryAttribute(claim.expiresAt),
      }),
      { format: OBJECT_CLAIM_FORMAT, upgrade: upgradeObjectClaim },
    );
  }

  read(version: ObjectVersion): Promise<ObjectClaim | undefined> {
    return this.records.read(keyOf(hashOf(version)));
  }

  /** The claim that stands afterwards: the new one, unless another scan than `known`'s has claimed the version meanwhile. */
  replace(
    version: ObjectVersion,
    known: ObjectClaim | undefined,
    claim: Omit<ObjectClaim, 'versionHash'>,
  ): Promise<ObjectClaim> {
    const versionHash = hashOf(version);
    return this.records.change(keyOf(versionHash), known, (current) =>
      current && current.scanId !== known?.scanId ? current : { ...claim, versionHash },
    );
  }
}
