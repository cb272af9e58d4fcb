import { Webhook } from 'standardwebhooks';
import { HEADERS } from '../core/contract/headers';
import type { WebhookEvent } from '../core/contract/responses';
import { WebhookError } from './errors';
import { withWarning } from './responses';
import type { VerifiedEvent } from './types';

/**
 * Checks a delivery's signature and age, and returns its event.
 * @param body the request's body exactly as it arrived, before any JSON parser
 * @param secret the account's `webhook_secret`
 * @throws WebhookError if the delivery is not to be trusted
 */
export function verifyWebhook(
  body: string | Uint8Array,
  headers: Headers | Record<string, string | string[] | undefined>,
  secret: string,
): VerifiedEvent {
  if (typeof body !== 'string' && !ArrayBuffer.isView(body))
    throw new WebhookError('Pass the body as it arrived: a parsed one no longer matches its signature');
  const entries = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  const named = Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), `${value ?? ''}`]));
  try {
    const event = new Webhook(secret).verify(Buffer.from(body), named) as WebhookEvent;
    return withWarning(event, named[HEADERS.warning] || null);
  } catch (cause) {
    throw new WebhookError(`The webhook is not to be trusted: ${(cause as Error).message}`, { cause });
  }
}
