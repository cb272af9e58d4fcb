import { InvalidArgumentError } from 'commander';
import * as z from 'zod';
import { KEY_SCOPES, type KeyScope } from '../../core/contract/vocabulary';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/time';

const UNITS_MS: Record<string, number> = { s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

/** A time without a zone is refused: it would mean another moment on every machine. */
const momentSchema = z.union([
  z.iso.date(),
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
]);

export function parseScopes(text: string, earlier: KeyScope[] = []): KeyScope[] {
  const scopes = z.array(z.enum(KEY_SCOPES)).safeParse(text.toLowerCase().match(/[^\s,]+/g));
  if (scopes.success) return [...earlier, ...scopes.data];
  throw new InvalidArgumentError(`The scopes are ${KEY_SCOPES.join(', ')}, with commas between them.`);
}

export function parseExpiry(text: string): number {
  const typed = text.trim();
  const [, amount, unit = ''] = /^(\d{1,5})([smhd])$/.exec(typed) ?? [];
  if (UNITS_MS[unit]) return Date.now() + Number(amount) * UNITS_MS[unit];
  if (momentSchema.safeParse(typed).success) return Date.parse(typed);
  throw new InvalidArgumentError(
    'Give a length of time (90d, 12h, 30m), a date (2030-01-31) or a time with its zone (2030-01-31T18:00Z).',
  );
}
