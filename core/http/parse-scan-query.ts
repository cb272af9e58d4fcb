import * as z from 'zod';
import { auditQuerySchema } from '../contract/audit';
import { ACTIONS } from '../contract/conditions';
import { type ErrorCode, Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { scanQuerySchema } from '../contract/scan-list';
import { FINDING_KINDS, SCAN_STATUSES, VERDICTS, WEBHOOK_STATUSES } from '../contract/vocabulary';
import { suggestName } from '../policy/suggestions';
import type { ScanSearch } from '../search/list-scans';
import { parseCursor } from './scan-cursor';

const timeSchema = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

const refuse = (message: string, code?: ErrorCode): never => {
  throw Refusal.badRequest(message, code);
};

/** A filter that was misspelt, repeated or left empty must not widen a list, or an erasure, in silence. */
function readParameters(query: URLSearchParams, names: string[]): Record<string, string | undefined> {
  const values: Record<string, string> = {};
  for (const [name, value] of query) {
    if (!names.includes(name))
      refuse(`Unknown parameter ${JSON.stringify(name.slice(0, 64))}. ${suggestName(name, names)}`);
    if (name in values) refuse(`${name} can be given only once`);
    values[name] = value.trim();
    // A loop often starts with an empty cursor.
    if (values[name] === '' && name !== 'cursor') refuse(`${name} must not be empty`);
  }
  return values;
}

function oneOf<Word extends string>(name: string, text: string | undefined, words: readonly Word[]) {
  if (text === undefined) return undefined;
  return (
    words.find((word) => word === text.toLowerCase()) ?? refuse(`${name} must be one of ${words.join(', ')}`)
  );
}

function shortText(name: 'subject' | 'filename', text: string | undefined, most: number): string | undefined {
  return text && [...text].length > most
    ? refuse(`${name} must have at most ${most} characters`, `invalid_${name}`)
    : text;
}

function parseTime(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  // A plus sign that was not percent-encoded arrives as a space.
  const time = text
    .replace(/^(\S{10}) /, '$1T')
    .replace(' ', '+')
    .toUpperCase()
    .replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00');
  if (timeSchema.safeParse(time).success) return Date.parse(time);
  return refuse(
    `${name} must be a date, such as 2026-03-01, or a time with its zone, such as 2026-03-01T09:30:00Z`,
  );
}

function parseHash(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  const hash = /^(?:sha256:)?([0-9a-f]{64})$/.exec(text.toLowerCase())?.[1];
  return hash ?? refuse('file_hash must be a SHA-256 of 64 hex digits, with or without sha256:');
}

function parseLimit(text = String(LIMITS.scansPerPageByDefault)): number {
  const isValid = /^[1-9]\d*$/.test(text) && Number(text) <= LIMITS.scansPerPage;
  return isValid ? Number(text) : refuse(`limit must be a whole number from 1 to ${LIMITS.scansPerPage}`);
}

export function parseScanQuery(query: URLSearchParams, accountId: string): ScanSearch {
  const given = readParameters(query, Object.keys(scanQuerySchema.shape));
  const [since, until] = [parseTime('since', given.since), parseTime('until', given.until)];
  if (since !== undefined && until !== undefined && since > until)
    refuse('since must not be after until', 'invalid_time_range');
  return {
    limit: parseLimit(given.limit),
    below: given.cursor ? parseCursor(accountId, given.cursor) : undefined,
    filters: {
      status: oneOf('status', given.status, SCAN_STATUSES),
      verdict: oneOf('verdict', given.verdict, VERDICTS),
      finding: oneOf('finding', given.finding, FINDING_KINDS),
      decision: oneOf('decision', given.decision, ACTIONS),
      webhook: oneOf('webhook', given.webhook, WEBHOOK_STATUSES),
      subject: shortText('subject', given.subject, LIMITS.subjectCharacters),
      filename: shortText('filename', given.filename, LIMITS.filenameCharacters),
      fileHash: parseHash(given.file_hash),
      since,
      until,
    },
  };
}

export function parseErasureQuery(query: URLSearchParams): string {
  if (!query.has('subject')) refuse('subject is required: it says whose scans to erase');
  if ([...query.keys()].some((name) => name !== 'subject'))
    refuse('subject is the only parameter here, and all of its scans are erased');
  return shortText('subject', readParameters(query, ['subject']).subject, LIMITS.subjectCharacters) ?? '';
}

export function parseAuditQuery(
  query: URLSearchParams,
  accountId: string,
): { limit: number; below?: string } {
  const { limit, cursor } = readParameters(query, Object.keys(auditQuerySchema.shape));
  return {
    limit: parseLimit(limit),
    below: cursor ? parseCursor(accountId, cursor, /^evt_\w{26}$/) : undefined,
  };
}
