import { createHash, randomBytes, randomInt } from 'node:crypto';

const KEY_ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';

export const sha256 = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');

export function newApiKey(): string {
  return `sg_live_${Array.from({ length: 28 }, () => KEY_ALPHABET[randomInt(KEY_ALPHABET.length)]).join('')}`;
}

/** In the form that Standard Webhooks libraries take. */
export const newWebhookSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;
