// A scan's entry in its account's list, which DynamoDB keeps in step with the record.
import * as z from 'zod';
import type { Item } from '../aws/table';
import { ACTIONS } from '../contract/conditions';
import { SCAN_STATUSES, VERDICTS } from '../contract/vocabulary';
import { decisionOf } from '../policy/decision';
import { isAccepted, isErased, judgeResult, type ScanRecord } from '../scans/record';
import { LIST_INDEX } from '../wiring/table-layout';
import { indexedStatus } from './filters';

const listEntrySchema = z.object({
  id: z.string(),
  createdAt: z.int(),
  status: z.enum(SCAN_STATUSES),
  verdict: z.enum(VERDICTS).optional(),
  action: z.enum(ACTIONS).optional(),
  filename: z.string().nullish(),
});

export const listOf = (accountId: string): string => `scans#${accountId}`;

export const parseListEntry = (item: Item) =>
  listEntrySchema.parse(JSON.parse(String(item[LIST_INDEX.projected])));

export function listAttributes(scan: ScanRecord): Item {
  if (!isAccepted(scan) || isErased(scan)) return {};
  const { id, createdAt, status, filename, result } = scan;
  const outcome = { verdict: result && judgeResult(result).verdict, action: decisionOf(scan)?.action };
  return {
    [LIST_INDEX.partition]: listOf(scan.accountId),
    [LIST_INDEX.sort]: id,
    [LIST_INDEX.projected]: JSON.stringify({
      id,
      createdAt,
      status: indexedStatus(status),
      ...outcome,
      filename,
    }),
  };
}
