// A scan's entry in its account's list, which DynamoDB keeps in step with the record.
import * as z from 'zod';
import type { Item } from '../aws/table';
import { ACTIONS } from '../contract/conditions';
import { SCAN_STATUSES, VERDICTS } from '../contract/vocabulary';
import { decisionOf } from '../policy/decision';
import { isAccepted, isErased, judgeResult, type ScanRecord } from '../scans/record';
import { LIST_INDEX } from '../wiring/table-layout';
import { summaryStatus } from './filters';

const summarySchema = z.object({
  id: z.string(),
  createdAt: z.int(),
  status: z.enum(SCAN_STATUSES),
  verdict: z.enum(VERDICTS).optional(),
  action: z.enum(ACTIONS).optional(),
  filename: z.string().nullish(),
  /** Whether it has its index entries and its link. Release 0.1.0 writes neither, nor this. */
  isIndexed: z.boolean().optional(),
});

export const listOf = (accountId: string): string => `scans#${accountId}`;

export const parseSummary = (item: Item) =>
  summarySchema.parse(JSON.parse(String(item[LIST_INDEX.projected])));

export function listAttributes(scan: ScanRecord, isIndexed = scan.source !== undefined): Item {
  if (!isAccepted(scan) || isErased(scan)) return {};
  // The release's dashboard cannot do without `expiresAt`, during a deploy or after a rollback.
  const { id, createdAt, expiresAt, status, filename, result } = scan;
  const outcome = { verdict: result && judgeResult(result).verdict, action: decisionOf(scan)?.action };
  return {
    [LIST_INDEX.partition]: listOf(scan.accountId),
    [LIST_INDEX.sort]: id,
    [LIST_INDEX.projected]: JSON.stringify({
      id,
      createdAt,
      expiresAt,
      status: summaryStatus(status),
      ...outcome,
      filename,
      isIndexed,
    }),
  };
}
