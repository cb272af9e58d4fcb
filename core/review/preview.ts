// A preview is made by a scanner when somebody asks. If its message is lost, the next request sends another.

import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { AuditServices } from '../audit/audit-log';
import { FILE_ERRORS, REVIEW_ERRORS, Refusal } from '../contract/errors';
import { type Preview, previewPartSchema } from '../contract/review';
import { hasMalware } from '../outputs/json';
import { findScan, pollMs } from '../scans/read';
import type { ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { MINUTE_MS } from '../time';
import { outputKey, PREVIEW_FILE } from '../wiring/bucket-layout';
import type { PreviewState } from './record';

/** This leaves the sweeper ten minutes to keep the promise of an hour. */
const KEPT_MS = 50 * MINUTE_MS;

function requested(scan: ScanRecord, now: number): ScanRecord {
  const known = scan.preview;
  const isPending = known?.status === 'pending';
  if (known && known.status !== 'failed' && !(isPending && known.queuedAt < now - MINUTE_MS)) return scan;
  const preview: PreviewState = isPending
    ? known
    : { status: 'pending', queuedAt: now, attempts: 0, discardAt: now + KEPT_MS };
  return { ...scan, preview: { ...preview, queuedAt: now } };
}

function refuseUnshowable({ result }: ScanRecord): void {
  if (!result) throw new Refusal(FILE_ERRORS.scanNotEnded);
  if (hasMalware(result)) throw new Refusal(FILE_ERRORS.fileWithheld);
  if (!result.fileHash) throw new Refusal(FILE_ERRORS.fileGone);
}

/** Waits for it until the deadline. */
export async function previewScan(
  services: ScanServices & AuditServices,
  known: ScanRecord,
  deadline: number,
): Promise<Preview> {
  const { scans, queues, files, audit, clock } = services;
  const start = clock();
  refuseUnshowable(known);
  let scan = await scans.change(known, (current) => requested(current, start));
  if (scan.preview?.status === 'pending' && scan.preview.queuedAt === start) await queues.preview(scan);
  while (scan.preview?.status === 'pending' && clock() < deadline) {
    await sleep(Math.max(pollMs(clock() - start), 50));
    scan = await findScan(services, scan.id);
  }
  refuseUnshowable(scan);
  const status = scan.preview?.status;
  if (status === 'pending') return { status, parts: [] };
  if (status === 'failed') throw new Refusal(REVIEW_ERRORS.previewFailed);
  const json = status === 'done' && (await files.readText(outputKey(scan.id, PREVIEW_FILE)));
  if (!json) throw new Refusal(FILE_ERRORS.fileGone);
  await audit.note(scan.accountId, 'previewed', scan.id);
  return { status: 'done', parts: z.array(previewPartSchema).parse(JSON.parse(json)) };
}

export async function discardPreview({ files, scans }: ScanServices, scan: ScanRecord): Promise<ScanRecord> {
  await files.deleteOutput(scan.id, PREVIEW_FILE);
  return scans.change(scan, (current) =>
    current.preview?.discardAt === scan.preview?.discardAt ? { ...current, preview: undefined } : current,
  );
}
