import { Webhook } from 'standardwebhooks';
import { signingSecrets } from '../accounts/account';
import { readAccount } from '../accounts/manage-accounts';
import { asOutboundError, type SendOutbound } from '../aws/outbound-http';
import { logger, recordMetric } from '../aws/telemetry';
import { HEADERS, TEST_DEFINITIONS_WARNING } from '../contract/headers';
import { LIMITS } from '../contract/limits';
import { eventJson, usedTestDefinitions } from '../scans/json';
import { withLease } from '../scans/lease';
import { type DeliveryAttempt, nextEvent, type ScanEvent, type ScanRecord } from '../scans/record';
import type { AccountServices, ScanServices } from '../services';
import { SECOND_MS } from '../time';
import { isDelivered, recordAttempt } from './events';

export interface WebhookServices extends ScanServices, AccountServices {
  request: SendOutbound;
  delaysSeconds: readonly number[];
}

/** A delayed message can arrive a little early by this machine's clock. */
const CLOCK_SKEW_MS = 250;

async function post(
  services: WebhookServices,
  scan: ScanRecord,
  event: ScanEvent,
  secrets: string[],
): Promise<DeliveryAttempt> {
  const result = event.result ?? scan.result;
  if (!result || !scan.webhookUrl)
    throw new Error('An event is pending for a scan that has nothing to deliver');
  const at = services.clock();
  const body = eventJson(scan, event, result);
  const headers = {
    'content-type': 'application/json',
    'webhook-id': event.id,
    'webhook-timestamp': String(Math.floor(at / SECOND_MS)),
    'webhook-signature': secrets
      .map((secret) => new Webhook(secret).sign(event.id, new Date(at), body))
      .join(' '),
    ...(usedTestDefinitions(result) && { [HEADERS.warning]: TEST_DEFINITIONS_WARNING }),
  };
  const silenceMs = LIMITS.webhookSilenceSeconds * SECOND_MS;
  try {
    const signal = AbortSignal.timeout(silenceMs);
    const response = await services.request(scan.webhookUrl, {
      method: 'POST',
      headers,
      body,
      silenceMs,
      signal,
    });
    response.body.destroy();
    return { at, status: response.statusCode, error: null };
  } catch (error) {
    return { at, status: null, error: asOutboundError(error).message };
  }
}

/**
 * Makes the attempt that is due, if one is. It counts once its outcome is stored, so a crash in
 * between repeats the delivery rather than losing it.
 */
export async function deliverWebhook(services: WebhookServices, scanId: string): Promise<void> {
  const { scans, queues, clock, delaysSeconds } = services;
  const ifDue = (scan: ScanRecord) =>
    (nextEvent(scan)?.nextAttemptAt ?? Number.POSITIVE_INFINITY) <= clock() + CLOCK_SKEW_MS
      ? scan
      : undefined;
  const known = await scans.read(scanId);
  if (!known || !ifDue(known)) return;
  const secrets = signingSecrets(await readAccount(services, known.accountId), clock());

  await withLease(services, known, ifDue, async (lease) => {
    const event = nextEvent(lease.scan);
    if (!event) return;
    const attempt = await post(services, lease.scan, event, secrets);
    const retry = { delaysSeconds, jitter: Math.random(), now: clock() };
    const scan = await lease.change((current) => recordAttempt(current, attempt, retry, event.id));

    logger.info('Webhook attempted', {
      scanId,
      webhookId: event.id,
      status: attempt.status,
      cause: attempt.error,
    });
    if (isDelivered(attempt)) recordMetric('WebhooksDelivered');
    else if (scan.events.find(({ id }) => id === event.id)?.status === 'failed')
      recordMetric('WebhooksFailed');
    await queues.wake(scan, retry.now);
  });
}
