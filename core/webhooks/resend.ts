import { Refusal } from '../contract/errors';
import { findScan } from '../scans/read';
import type { ScanEvent } from '../scans/record';
import type { ScanServices } from '../services';
import { eventToResend, resendEvent } from './events';

/** With an `accountId`, only that account's scans can be resent. Returns the event. */
export async function resendWebhook(
  services: ScanServices,
  scanId: string,
  accountId?: string,
  eventId?: string,
): Promise<ScanEvent> {
  const { scans, queues, clock } = services;
  const known = await findScan(services, scanId, accountId);
  if (!known.webhookUrl)
    throw Refusal.badRequest('This scan was submitted without a webhook_url', 'no_webhook');
  if (!known.result)
    throw Refusal.badRequest('This scan has not ended yet; its webhook is sent when it does');
  const event = eventToResend(known, eventId);
  if (!event)
    throw Refusal.badRequest(
      `This scan has no such event. It has ${known.events.map(({ id }) => id).join(', ')}`,
    );
  await queues.wake(await scans.change(known, (current) => resendEvent(current, clock(), event.id)), clock());
  return event;
}
