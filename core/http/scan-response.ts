import type { Context } from 'hono';
import { HEADERS, TEST_DEFINITIONS_WARNING } from '../contract/headers';
import { usedTestDefinitions } from '../scans/json';
import { judgeResult, type ScanRecord } from '../scans/record';

export function setScanHeaders(c: Context, scan: ScanRecord): void {
  c.header(HEADERS.scanId, scan.id);
  const reason = scan.result && judgeResult(scan.result).reason;
  if (reason) c.header(HEADERS.scanReason, reason);
  if (usedTestDefinitions(scan.result)) c.header(HEADERS.warning, TEST_DEFINITIONS_WARNING);
}

export function respondWithScan(c: Context, scan: ScanRecord, json: string): Response {
  setScanHeaders(c, scan);
  return c.body(json, 200, { 'content-type': 'application/json' });
}
