import { type DecidedScan, ScanFailedError, ScangateError, type ScanResult } from '../../client';
import { printable, printJson } from '../terminal';
import { describeDecision, describeError, describeResult } from './line';
import { describeSaved, type Saved } from './save-outputs';

export type Outcome =
  | { result: ScanResult; saved?: Saved }
  | { decided: DecidedScan; saved?: Saved }
  | { error: Error }
  | { skipped: string };

const ACTION_COUNTS = { allow: 'allowed', review: 'to review', block: 'blocked' } as const;

function linesOf(target: string, outcome: Outcome): string[] {
  if ('decided' in outcome)
    return [
      ...describeDecision(outcome.decided.decision),
      ...describeSaved(outcome.saved ?? {}, outcome.decided.outputs),
    ];
  if ('result' in outcome)
    return [
      describeResult(outcome.result, target),
      ...describeSaved(outcome.saved ?? {}, outcome.result.outputs),
    ];
  return ['error' in outcome ? describeError(outcome.error, target) : `skipped (${outcome.skipped})`];
}

function objectOf(outcome: Outcome): object {
  if ('decided' in outcome) {
    const { decided } = outcome;
    return 'virus' in decided ? decided : { ...decided, verdict: 'failed', reason: decided.details.reason };
  }
  if (!('error' in outcome)) return 'result' in outcome ? outcome.result : outcome;
  const { error } = outcome;
  const failure = error instanceof ScanFailedError ? error : undefined;
  return {
    scan_id: error instanceof ScangateError ? error.scanId : undefined,
    verdict: 'failed',
    reason: failure?.reason ?? null,
    error: error.message,
    gaps: failure?.gaps ?? null,
    traits: failure?.details?.traits ?? null,
  };
}

function countOf(outcome: Outcome) {
  if ('decided' in outcome) return ACTION_COUNTS[outcome.decided.decision.action] ?? ACTION_COUNTS.block;
  if ('result' in outcome) return outcome.result.verdict === 'clean' ? 'clean' : 'flagged';
  return 'error' in outcome ? 'not scanned' : 'skipped';
}

type Count = ReturnType<typeof countOf> | 'excluded';

/** Results go to standard output, and everything else to standard error. */
export class ScanReport {
  private readonly counts: Map<Count, number>;

  constructor(
    private readonly json: boolean,
    hasPolicy: boolean,
  ) {
    const results = hasPolicy ? Object.values(ACTION_COUNTS) : (['clean', 'flagged'] as const);
    this.counts = new Map([...results, 'not scanned' as const].map((name) => [name, 0]));
  }

  add(target: string, outcome: Outcome): void {
    this.count(countOf(outcome));
    if (this.json)
      printJson({ target, ...objectOf(outcome), saved: 'saved' in outcome ? outcome.saved : undefined });
    else console.log(`${printable(target)}: ${linesOf(target, outcome).map(printable).join('\n  ')}`);
  }

  count(name: Count): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  get summary(): string {
    return [...this.counts].map(([name, count]) => `${count} ${name}`).join(', ');
  }

  /** As in clamscan, a finding wins over an error. */
  get exitCode(): number {
    if ((['flagged', 'to review', 'blocked'] as const).some((name) => this.counts.get(name))) return 1;
    return this.counts.get('not scanned') ? 2 : 0;
  }
}
