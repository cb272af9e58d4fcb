// What the checks and the summaries of both stages have in common. All of it goes by a stage's evidence alone.

import { isAccepted, isErased, judgeResult } from '../../core/scans/record';
import { Counter } from './counter';
import { checkErasures } from './erasure-checks';
import { leaksInBucket } from './leaks';
import { checkReviews } from './review-checks';
import { cacheEntriesIn, scansIn } from './stored-state';

const OUTAGES = ['engine_unavailable', 'internal_error'];

export const verdictOf = (scan) => scan.result && judgeResult(scan.result).verdict;

const reasonsOf = (scans) => Counter.of(scans.map(({ result }) => judgeResult(result).reason));

/** A run proves nothing if its scans all failed, or its faults never happened. */
function* checkRun({ profile, faults, planned, troubles }, scans, failures) {
  for (const trouble of troubles) yield ['the run completes', trouble];
  for (const scan of scans.filter((scan) => !scan.result && !isErased(scan)))
    yield ['every scan ends', `${scan.id} was left ${scan.status}`];
  if (failures.length > scans.length * profile.maxFailedShare)
    yield ['few scans fail', `${failures.length} of ${scans.length} failed`];
  for (const { id, result } of failures) {
    const { reason } = judgeResult(result);
    if (!OUTAGES.includes(reason)) yield ['a fault is not blamed on the file', `${id} failed as ${reason}`];
  }
  const happened = new Map(Object.values(faults).flat());
  for (const fault of planned) if (!happened.has(fault)) yield ['every fault happens', `no ${fault}`];
}

/** A stage's summary, and `[invariant, detail]` for every violation. */
export function judge(stage, evidence) {
  const { items, jobs, faults, seconds, nearRescanBudget } = evidence;
  const scans = scansIn(items);
  const accepted = scans.filter(isAccepted);
  const files = cacheEntriesIn(items);
  const spent = files.filter(({ hash, retained }) => !retained && nearRescanBudget.has(hash));
  const records = {
    scans,
    scansById: new Map(scans.map((scan) => [scan.id, scan])),
    /** Of the files whose rescans crashed until their budget was spent, which are rescanned no more. */
    spentHashes: new Set(spent.map(({ hash }) => hash)),
  };
  // Some jobs are meant to fail, so that failures' webhooks and counts are checked too.
  const meantToFail = new Set(jobs.flatMap((job) => (job.isMeantToFail ? job.scanId : [])));
  const failed = scans.filter((scan) => verdictOf(scan) === 'failed');
  const failures = failed.filter(({ id }) => !meantToFail.has(id));
  const histories = scans.flatMap(({ history = [] }) => [...new Set(history.map(({ event }) => event))]);
  const rescanned = files.filter(({ retained }) => retained?.spentMs !== undefined);

  return {
    scanCount: accepted.length,
    summary: {
      ...stage.summarise(evidence, records),
      Stories: Counter.of(jobs.map(({ story }) => story)),
      'Cache hits': scans.filter((scan) => scan.result?.cached).length,
      Verdicts: Counter.of(accepted.map((scan) => verdictOf(scan) ?? scan.status)),
      'Failed, as they should': reasonsOf(failed.filter(({ id }) => meantToFail.has(id))),
      'Failed through faults': reasonsOf(failures),
      'Scans that took retries': scans.filter((scan) => scan.attempts + scan.deferrals > 1).length,
      'Files rescanned': `${rescanned.length}; given up after crashes: ${spent.length}`,
      'Scans with a history of': Counter.of(histories),
      Disruptions: new Counter(faults.disruptions),
      ...(!evidence.canFillDisk && { 'NOT TESTED': 'a full disk, because mounting is not allowed here' }),
      'Queue messages': new Counter(faults.messages),
      [`AWS calls, of ${evidence.callCount}`]: new Counter(faults.calls),
      'The same, by service': new Counter(faults.services),
      Seconds: `${seconds.faults} of faults, then ${seconds.settling} until idle`,
    },
    violations: [
      ...stage.check(evidence, records),
      ...checkErasures(evidence, records.scansById),
      ...checkReviews(evidence, records.scansById),
      ...checkRun(evidence, scans, failures),
      ...leaksInBucket(evidence.fileKeys, scans),
      ...evidence.leaks,
    ],
  };
}
