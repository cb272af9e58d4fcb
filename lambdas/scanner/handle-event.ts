import { setTimeout as sleep } from 'node:timers/promises';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import * as z from 'zod';
import { queueHandler } from '../../core/aws/queue-handler';
import { loggingScan } from '../../core/scanner/log-context';
import { rescanFile } from '../../core/scanner/rescan-file';
import { scanFile } from '../../core/scanner/scan-file';
import { type ScannerServices, usableDefinitions } from '../../core/scanner/services';
import { queueUploads } from '../../core/scans/queue-upload';
import {
  type KeepWarmEvent,
  rescanMessageSchema,
  s3MessageSchema,
  scanMessageSchema,
} from '../../core/wiring/messages';

const messageSchema = z.union([scanMessageSchema, rescanMessageSchema, s3MessageSchema]);

async function handleMessage(
  services: ScannerServices,
  message: z.infer<typeof messageSchema>,
): Promise<void> {
  if ('scanId' in message) return loggingScan(message.scanId, () => scanFile(services, message.scanId));
  if ('hash' in message) return rescanFile(services, message);
  // Earlier releases had S3 report to the bulk queue, and an upgrade can find events waiting there.
  return queueUploads(services, message);
}

async function keepWarm(services: ScannerServices, { holdMs = 0 }: KeepWarmEvent): Promise<undefined> {
  const manifest = await usableDefinitions(services);
  await services.inspector.warm(manifest && services.definitions.setOf(manifest));
  await sleep(holdMs);
}

export function scannerHandler(
  services: ScannerServices,
): (event: SQSEvent | KeepWarmEvent) => Promise<SQSBatchResponse | undefined> {
  const handleBatch = queueHandler(messageSchema, (message) => handleMessage(services, message), {
    inParallel: false,
  });
  return (event) => ('keepWarm' in event ? keepWarm(services, event) : handleBatch(event));
}
