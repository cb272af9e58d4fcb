// The list's filters live in the address, so that Back, a reload and a copied link keep them.
import type { ScanQuery } from '../core/contract/scan-list';
import { ACTION_LABELS } from './labels';

/** A finding, not a verdict, wherever there is one: a `mixed` scan is infected too. */
export const RESULTS: Record<string, { label: string; query: ScanQuery }> = {
  clean: { label: 'Clean', query: { verdict: 'clean' } },
  infected: { label: 'Infected', query: { finding: 'malware' } },
  nsfw: { label: 'NSFW', query: { finding: 'nsfw' } },
  toxic: { label: 'Toxic', query: { finding: 'toxic' } },
  pii: { label: 'Personal data', query: { finding: 'pii' } },
  secret: { label: 'Secrets', query: { finding: 'secret' } },
  failed: { label: 'Failed', query: { verdict: 'failed' } },
};

export const WEBHOOK_LABELS = {
  failed: { label: 'Failed' },
  pending: { label: 'Pending' },
  delivered: { label: 'Delivered' },
  none: { label: 'None' },
};

const isAmong = (choices: object) => (value: string) => Object.hasOwn(choices, value);
const isDate = (value: string) => /^[1-8]\d{3}-\d\d-\d\d$/.test(value) && !Number.isNaN(Date.parse(value));
const isText = (value: string) => value !== '';

const IS_VALID = {
  result: isAmong(RESULTS),
  decision: isAmong(ACTION_LABELS),
  webhook: isAmong(WEBHOOK_LABELS),
  /** A part of a file name, or a hash. */
  search: isText,
  subject: isText,
  from: isDate,
  to: isDate,
  cursor: isText,
};

export type Filters = { [Name in keyof typeof IS_VALID]?: string };

/** What the page's controls could not show is left out, so that no filter applies unseen. */
export function parseFilters(query: string): Filters {
  const given = new URLSearchParams(query);
  return Object.fromEntries(
    Object.entries(IS_VALID).flatMap(([name, isValid]) => {
      const value = given.get(name)?.trim() ?? '';
      return isValid(value) ? [[name, value]] : [];
    }),
  );
}

export const queryString = (fields: object): string =>
  new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();

export const listAddress = (filters: Filters): string => `#/scans?${queryString(filters)}`.replace(/\?$/, '');

/** Where a scan's page leads back to. */
export const lastList = { address: listAddress({}) };

/** In the reader's time zone, like the times in the list. */
function startOfDay(date: string, daysLater = 0): string {
  const time = new Date(`${date}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return time.toISOString();
}

/** Copied out of JSON or a log, an id or a hash comes with quotes, or in another letter case. */
const unquoted = (text: string): string => text.replace(/^\W+|\W+$/g, '');

export function scanIdIn(text: string): string | undefined {
  const id = /^(?:scn_)?([0-7][0-9a-z]{25})$/i.exec(unquoted(text))?.[1];
  return id && `scn_${id.toUpperCase()}`;
}

export const hashIn = (text = ''): string | undefined =>
  /^(?:sha256:)?([0-9a-f]{64})$/i.exec(unquoted(text))?.[1];

export function apiQuery(
  { result = '', search = '', from, to, ...same }: Filters,
  isByName: boolean,
): object {
  const hash = !isByName && hashIn(search);
  return {
    ...same,
    ...RESULTS[result]?.query,
    ...(hash ? { file_hash: hash.toLowerCase() } : { filename: search }),
    since: from && startOfDay(from),
    until: to && startOfDay(to, 1),
  };
}
