import { setTimeout as sleep } from 'node:timers/promises';
import type { SQSBatchResponse, SQSEvent } from 'aws-lambda';
import * as z from 'zod';
import { queueHandler } from '../../core/aws/queue-handler';
import { drawPreview } from '../../core/scanner/draw-preview';
import { withScanInLogs } from '../../core/scanner/log-context';
import { rescanFile } from '../../core/scanner/rescan-file';
import { scanFile } from '../../core/scanner/scan-file';
import { type ScannerServices, usableDefinitions } from '../../core/scanner/services';
import {
  type KeepWarmEvent,
  previewMessageSchema,
  rescanMessageSchema,
  scanMessageSchema,
} from '../../core/wiring/messages';

const messageSchema = z.union([scanMessageSchema, previewMessageSchema, rescanMessageSchema]);

async function handleMessage(
  services: ScannerServices,
  message: z.infer<typeof messageSchema>,
): Promise<void> {
  if ('scanId' in message) return withScanInLogs(message.scanId, () => scanFile(services, message.scanId));
  if ('previewOf' in message)
    return withScanInLogs(message.previewOf, () => drawPreview(services, message.previewOf));
  return rescanFile(services, message);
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
