import { BatchProcessor, EventType, processPartialResponse } from '@aws-lambda-powertools/batch';
import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import type * as z from 'zod';
import { logger } from './telemetry';

/** Turns a function of one message into a Lambda handler that reports failures message by message. */
export function queueHandler<Message>(
  schema: z.ZodType<Message>,
  handle: (message: Message) => Promise<void>,
  { inParallel }: { inParallel: boolean },
): (event: SQSEvent) => Promise<SQSBatchResponse> {
  async function handleRecord(record: SQSRecord): Promise<void> {
    try {
      await handle(schema.parse(JSON.parse(record.body)));
    } catch (error) {
      logger.error('A message failed', { body: record.body.slice(0, 200), error });
      throw error;
    }
  }
  // A processor keeps state, and one process may have several batches under way.
  return (event) =>
    processPartialResponse(event, handleRecord, new BatchProcessor(EventType.SQS), {
      throwOnFullBatchFailure: false,
      processInParallel: inParallel,
    });
}
