import { GetQueueAttributesCommand, SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { logger } from '../aws/telemetry';
import { GUARD_ACCOUNT_ID } from '../contract/guard';
import { LIMITS } from '../contract/limits';
import type { EntryKey } from '../results/cache-entry';
import { SECOND_MS } from '../time';
import { MAX_QUEUE_DELAY_SECONDS } from '../webhooks/events';
import { GUARD_QUEUE_NAMES, type GuardQueueName, QUEUE_NAMES, type QueueName } from '../wiring/messages';
import { isErased, nextEvent, type ScanRecord } from './record';
import { needsFetch } from './states';

type AnyQueue = QueueName | GuardQueueName;

const isLight = ({ isHeavy, sizeBytes = 0 }: ScanRecord): boolean =>
  !isHeavy && sizeBytes <= LIMITS.directUploadBytes;

function queueFor(scan: ScanRecord): AnyQueue {
  if (scan.result) return 'webhook';
  if (scan.object?.wasDenied) return 'guard';
  if (scan.object) return scan.object.isBackfill ? 'backfill' : 'objects';
  if (needsFetch(scan)) return 'fetch';
  return isLight(scan) && scan.mode !== 'presigned' ? 'direct' : 'bulk';
}

/** Where a message waits. On a standard queue a group is a tenant, whose backlog does not hold up the others. */
export interface Route {
  queue: AnyQueue;
  group: string;
}

/** All guarded buckets share one account, so each bucket is a tenant, and its backfill another. */
function groupOf({ accountId, source, object }: ScanRecord): string {
  if (source?.kind !== 'bucket') return accountId;
  return `${object?.isBackfill ? 'backfill' : 'objects'}/${source.bucket}`;
}

export const routeOf = (scan: ScanRecord, queue = queueFor(scan)): Route => ({ queue, group: groupOf(scan) });

/** Sending never fails the caller: the record says what is pending, and the sweeper queues it again. */
export class Queues {
  constructor(
    private readonly sqs: SQSClient,
    private readonly urls: Record<QueueName, string> & Partial<Record<GuardQueueName, string>>,
  ) {}

  get hasGuard(): boolean {
    return this.urls.guard !== undefined;
  }

  /** Wakes the function for this scan's next step, once that step is due and no lease is in its way. */
  async wake(scan: ScanRecord, now: number, notBeforeSeconds = 0): Promise<void> {
    if (isErased(scan)) return;
    // The tag comes before the webhook, whose receiver may want to read the object.
    if (scan.object?.isTagPending) return this.publish(scan);
    const event = nextEvent(scan);
    if (scan.result && !event) return;
    const at = Math.max(event?.nextAttemptAt ?? now, scan.lease?.until ?? now);
    const delaySeconds = Math.max(Math.ceil((at - now) / SECOND_MS), notBeforeSeconds);
    if (delaySeconds > MAX_QUEUE_DELAY_SECONDS) return;
    await this.send(routeOf(scan), { scanId: scan.id }, delaySeconds);
  }

  /** Wakes the guard function for an ended scan's tag and event. */
  publish(scan: ScanRecord): Promise<void> {
    return this.send(routeOf(scan, 'guard'), { scanId: scan.id }, 0);
  }

  preview(scan: ScanRecord): Promise<void> {
    const queue = scan.object ? 'objects' : isLight(scan) ? 'direct' : 'bulk';
    // As a tenant of its own, a reviewer does not wait behind the account's uploads.
    return this.send({ queue, group: `previews/${scan.accountId}` }, { previewOf: scan.id }, 0);
  }

  rescanRoute({ accountId }: EntryKey): Route {
    return {
      queue: accountId === GUARD_ACCOUNT_ID && this.hasGuard ? 'backfill' : 'rescan',
      group: accountId,
    };
  }

  rescan({ accountId, hash }: EntryKey, spareScanIds: string[]): Promise<void> {
    return this.send(this.rescanRoute({ accountId, hash }), { accountId, hash, spareScanIds }, 0);
  }

  /** About how many messages no function has taken yet. */
  async waiting(queue: AnyQueue): Promise<number> {
    const { Attributes } = await this.sqs.send(
      new GetQueueAttributesCommand({
        QueueUrl: this.urls[queue],
        AttributeNames: ['ApproximateNumberOfMessages'],
      }),
    );
    return Number(Attributes?.ApproximateNumberOfMessages ?? 0);
  }

  /** The queues in which messages are waiting. One that does not answer is taken for empty. */
  async withBacklog(): Promise<Set<AnyQueue>> {
    const names = [...QUEUE_NAMES, ...GUARD_QUEUE_NAMES].filter((name) => this.urls[name]);
    const counts = await Promise.all(
      names.map((queue) =>
        this.waiting(queue).catch((error: unknown) =>
          logger.warn('A queue gave no length', { queue, error }),
        ),
      ),
    );
    return new Set(names.filter((_, index) => counts[index]));
  }

  private async send({ queue, group }: Route, message: object, delaySeconds: number): Promise<void> {
    const QueueUrl = this.urls[queue];
    if (!QueueUrl) return;
    const command = new SendMessageCommand({
      QueueUrl,
      MessageBody: JSON.stringify(message),
      DelaySeconds: delaySeconds,
      MessageGroupId: group,
    });
    await this.sqs
      .send(command)
      .catch((error: unknown) => logger.warn('Left to the sweeper', { queue, ...message, error }));
  }
}
