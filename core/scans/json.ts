import type { NsfwResult, TextResult, VirusResult } from '../contract/findings';
import { IMAGE_CATEGORIES, TOXIC_LABELS } from '../contract/vocabulary';
import { outputsOf } from '../outputs/json';
import { decisionOf } from '../policy/decision';
import type { DoneTextAnalysis, ImageAnalysis, TextAnalysis, VirusAnalysis } from '../report/analysis';
import { namesOf } from '../results/findings';
import { isoTime } from '../time';
import { scanDetails } from './details';
import { judgeResult, type ScanEvent, type ScanRecord, type ScanResult, shownAnalyses } from './record';

function virusResult(virus: VirusAnalysis): VirusResult {
  const signature = virus.findings[0]?.name ?? null;
  return { clean: virus.status !== 'failed' && signature === null, signature };
}

export function nsfwResult(nsfw: ImageAnalysis): NsfwResult {
  if (nsfw.status !== 'done') return { clean: nsfw.status === 'skipped', categories: [], confidence: 0 };
  const found = namesOf(nsfw.findings, 'nsfw');
  const categories = IMAGE_CATEGORIES.filter((category) => found.includes(category));
  return { clean: categories.length === 0, categories, confidence: nsfw.confidence };
}

const FAILED_TEXT: TextResult = {
  clean: false,
  toxic: { labels: [], maxScore: 0 },
  pii: { entities: [], count: 0 },
  sentiment: { dominant: 'NEUTRAL', scores: { positive: 0, negative: 0, neutral: 0, mixed: 0 } },
};

export function doneTextResult({ findings, toxicity, pii, sentiment }: DoneTextAnalysis): TextResult {
  const found = namesOf(findings, 'toxic');
  const labels = TOXIC_LABELS.filter((label) => found.includes(label));
  return { clean: labels.length === 0, toxic: { labels, maxScore: toxicity }, pii, sentiment };
}

function textResult(text: TextAnalysis): TextResult | undefined {
  if (text.status === 'done') return doneTextResult(text);
  return text.status === 'failed' ? FAILED_TEXT : undefined;
}

function resultFields(result: ScanResult) {
  const { virus, nsfw, text } = shownAnalyses(result);
  return {
    virus: virusResult(virus),
    nsfw: nsfwResult(nsfw),
    text: result.fileHash ? textResult(text) : undefined,
    file_hash: result.fileHash && `sha256:${result.fileHash}`,
    completed_at: isoTime(result.completedAt),
  };
}

/** Adds members that are JSON text already. The caller's metadata stays text, so that its numbers keep every digit. */
function jsonWith(fields: object, members: Record<string, string | undefined>): string {
  const added = Object.entries(members).map(([name, json]) => (json ? `,"${name}":${json}` : ''));
  return `${JSON.stringify(fields).slice(0, -1)}${added.join('')}}`;
}

const detailsJson = (scan: ScanRecord, wanted: boolean, result = scan.result): string | undefined =>
  wanted ? jsonWith(scanDetails(scan, result), { metadata: scan.metadataJson }) : undefined;

export function receiptJson(scan: ScanRecord, withDetails: boolean, extra: object = {}): string {
  return jsonWith(
    { scan_id: scan.id, status: scan.status, ...extra },
    { details: detailsJson(scan, withDetails) },
  );
}

export function scanJson(scan: ScanRecord, withDetails: boolean): string {
  const [decision, outputs] = [decisionOf(scan), outputsOf(scan, scan.result)];
  if (!scan.result || scan.result.failure) return receiptJson(scan, withDetails, { decision, outputs });
  const { verdict } = judgeResult(scan.result);
  if (verdict === 'failed') return receiptJson(scan, withDetails, { verdict, decision, outputs });
  return jsonWith(
    { scan_id: scan.id, status: scan.status, verdict, decision, outputs, ...resultFields(scan.result) },
    { details: detailsJson(scan, withDetails), metadata: scan.metadataJson },
  );
}

export function eventJson(scan: ScanRecord, event: ScanEvent, result: ScanResult): string {
  const fields = {
    event: event.type,
    scan_id: scan.id,
    verdict: judgeResult(result).verdict,
    previous_verdict: event.previousVerdict,
    decision: decisionOf(scan, result),
    outputs: outputsOf(scan, result),
    ...resultFields(result),
  };
  return jsonWith(fields, {
    details: detailsJson(scan, scan.webhookDetails, result),
    metadata: scan.metadataJson,
  });
}

export function usedTestDefinitions(result: ScanResult | undefined): boolean {
  const virus = result?.analyses.virus;
  return virus !== undefined && virus.status !== 'skipped' && virus.definitions?.testOnly === true;
}
