import type { ScanDetails } from '../contract/details';
import type { Finding, Gap } from '../contract/findings';
import type { Analyses, Analysis } from '../report/analysis';
import { gapKind } from '../report/gaps';
import { findingKinds, limitList } from '../report/lists';
import { findingsOf, gapsOf, namesOf } from '../results/findings';
import { historyOf } from '../results/history';
import { scanTraits } from '../results/traits';
import { isoTime } from '../time';
import { judgeResult, nextEvent, type ScanRecord, type ScanResult, shownAnalyses } from './record';
import { withoutSecrets } from './source';

/** `hasLists` is false where the scan recorded no gaps at all. */
function isComplete({ status, gaps, ...rest }: Analysis, hasLists: boolean): boolean | null {
  const isOff = 'reason' in rest && (rest.reason === 'not_selected' || rest.reason === 'engine_off');
  if (status === 'failed' || isOff || gaps.length > 0) return false;
  return hasLists || null;
}

function outline(analysis: Analysis, hasLists: boolean) {
  return {
    status: analysis.status,
    complete: isComplete(analysis, hasLists),
    reason: analysis.status === 'done' ? null : analysis.reason,
    engine: analysis.status === 'skipped' ? null : analysis.engine,
    notes: analysis.notes ?? [],
  };
}

/** Each analysis keeps lists of its own, so that it can be cached alone. */
export function describeLists(analyses: Analyses): { findings: Finding[]; gaps: Gap[] } {
  const placed = findingsOf(analyses).flatMap(({ kind, name, path, count }) =>
    path ? { kind, name, path, count } : [],
  );
  const gaps = gapsOf(analyses).map(({ analysis, reason, path, affects }) => ({
    analysis,
    reason,
    path,
    affects,
  }));
  return {
    findings: limitList(placed, findingKinds(), (finding) => finding),
    gaps: limitList(
      gaps,
      (gap) => `${gap.analysis} ${gapKind(gap)}`,
      (gap) => gap,
    ),
  };
}

const describeParts = (
  result: ScanResult | undefined,
): Pick<ScanDetails, 'parts_total' | 'findings' | 'gaps'> =>
  result?.partsTotal === undefined
    ? { parts_total: null, findings: null, gaps: null }
    : { parts_total: result.partsTotal, ...describeLists(shownAnalyses(result)) };

function describeAnalyses(result: ScanResult): ScanDetails['analyses'] {
  const { virus, nsfw, text } = shownAnalyses(result);
  const hasLists = result.partsTotal !== undefined;
  const definitions = virus.status === 'skipped' ? undefined : virus.definitions;
  return {
    virus: {
      ...outline(virus, hasLists),
      definitions_version: definitions?.version ?? null,
      definitions_date: definitions?.date ?? null,
      signatures: namesOf(virus.findings, 'malware'),
    },
    nsfw: {
      ...outline(nsfw, hasLists),
      frames_analysed: nsfw.status === 'done' ? nsfw.framesAnalysed : 0,
      frames_total: nsfw.status === 'done' ? nsfw.framesTotal : 0,
    },
    text: {
      ...outline(text, hasLists),
      characters_read: text.status === 'done' ? text.charactersRead : 0,
      characters_sent: text.status === 'done' ? text.charactersSent : 0,
      language: text.status === 'done' ? (text.language ?? null) : null,
      model: text.status === 'done' ? (text.model ?? null) : null,
      pii_counts: text.status === 'done' ? (text.piiCounts ?? null) : {},
    },
  };
}

function describeWebhook(scan: ScanRecord): ScanDetails['webhook'] {
  const { events, webhookUrl } = scan;
  const latest = events.at(-1);
  return {
    status: latest?.status ?? (webhookUrl ? 'pending' : 'none'),
    attempts: latest?.attempts.length ?? 0,
    history: events.flatMap((event) =>
      event.attempts.map((attempt) => ({
        event: event.type,
        webhook_id: event.id,
        ...attempt,
        at: isoTime(attempt.at),
      })),
    ),
    url: webhookUrl ? withoutSecrets(webhookUrl) : null,
    events: events.map((event) => ({
      webhook_id: event.id,
      event: event.type,
      status: event.status,
      attempts: event.attempts.length,
      next_attempt_at: event === nextEvent(scan) ? isoTime(event.nextAttemptAt) : null,
    })),
  };
}

/** `metadata` is added as text, when the details become JSON. */
export function scanDetails(
  scan: ScanRecord,
  result: ScanResult | undefined = scan.result,
): Omit<ScanDetails, 'metadata'> {
  return {
    filename: scan.filename ?? null,
    source: scan.source ?? null,
    created_at: isoTime(scan.createdAt),
    subject: scan.subject ?? null,
    reason: result ? judgeResult(result).reason : null,
    cause: result?.cause,
    cached: result?.cached ?? false,
    size_bytes: scan.sizeBytes ?? null,
    type: result?.type ?? null,
    media_type: result?.mediaType ?? null,
    ...describeParts(result),
    traits: scanTraits(scan, result),
    webhook: describeWebhook(scan),
    history: historyOf(scan).map(({ at, event, verdict, reason = null }) => ({
      at: isoTime(at),
      event,
      verdict,
      reason,
    })),
    analyses: result ? describeAnalyses(result) : null,
  };
}
