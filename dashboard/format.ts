import { KB, MB } from '../core/contract/limits';

const LOCALE = 'en-US';

export const count = (amount: number): string => amount.toLocaleString(LOCALE);

export const pluralize = (amount: number, noun: string): string =>
  `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** "a, b, c and 17 more" */
export function shortList(names: string[], most = 3): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

export const percent = (fraction: number): string => `${Math.round(fraction * 100)}%`;

export const dollars = (cents: number): string =>
  (cents / 100).toLocaleString(LOCALE, { style: 'currency', currency: 'USD' });

export function size(bytes: number): string {
  if (bytes < KB) return pluralize(bytes, 'byte');
  const [unit, name] = bytes < MB ? [KB, 'KB'] : [MB, 'MB'];
  return `${(bytes / unit).toLocaleString(LOCALE, { maximumFractionDigits: 1 })} ${name}`;
}

/** Periods turn at midnight UTC, so their dates are never shifted into the reader's zone. */
export const date = (iso: string, options: Intl.DateTimeFormatOptions = { dateStyle: 'medium' }): string =>
  new Date(iso).toLocaleDateString(LOCALE, { ...options, timeZone: 'UTC' });

export const dateTime = (iso: string): string =>
  new Date(iso).toLocaleString(LOCALE, { dateStyle: 'medium', timeStyle: 'medium' });

/** `HATE_SPEECH` becomes "Hate speech". */
export function humanize(name: string): string {
  const spaced = name.replaceAll('_', ' ').toLowerCase();
  return (spaced.charAt(0).toUpperCase() + spaced.slice(1)).replace(
    /\b(ssn|ip|url|aws|mac|pin|cvv|nsfw)\b/gi,
    (initials) => initials.toUpperCase(),
  );
}

/** Ends a message with a full stop. */
export const sentence = (text: string): string => text.replace(/(?<![.?])$/, '.');

/** Shows the characters that reorder text, with which `exe.pdf` can pass for `fdp.exe`. */
export const withoutReordering = (text: string): string => text.replace(/\p{Bidi_Control}/gu, '\ufffd');
