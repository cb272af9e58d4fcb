// Each check yields `[invariant, detail]` for every violation that it finds.
import { TAG_KEYS } from '../../../core/contract/guard';
import { versionsDone } from '../../../core/guard/backfill/record';
import { decisionOf } from '../../../core/policy/decision';
import { MAX_ATTEMPTS } from '../../../core/scans/states';
import { verdictOf } from '../report';
import { groupBy } from '../stored-state';
import { BUCKETS } from './workload';

const mayHaveBeenClean = (job) => job.release > job.releasesBefore;

function* checkEvents(job, events) {
  const interim = mayHaveBeenClean(job) ? 'allow' : job.interim;
  for (const { decision, verdict, scan_id } of events) {
    if (![job.action, interim].includes(decision) && !(verdict === 'failed' && decision === 'block'))
      yield [
        decision === 'allow' ? 'nothing is wrongly allowed' : 'decisions are right',
        `${job.label}: ${scan_id} was announced as ${decision} and not ${job.action}`,
      ];
  }
}

function* checkTags(job, events, { scansById, spentHashes }) {
  const { [TAG_KEYS.decision]: action, [TAG_KEYS.scanId]: scanId } = job.tags;
  if (!action) return yield ['every object is tagged', `${job.label}: ${job.key} has no decision`];
  const about = `${job.label}: ${job.key} is tagged ${action} by ${scanId}`;
  const isExcused = action === 'allow' && mayHaveBeenClean(job) && spentHashes.has(job.hash);
  if (action !== job.action && !isExcused) yield ['every tag is right', `${about}, and not ${job.action}`];
  const scan = scansById.get(scanId);
  const isItsScan = job.isErased
    ? scanId === job.scanId
    : scan?.result?.fileHash === job.hash && decisionOf(scan).action === action;
  if (!isItsScan) yield ['every tag is right', `${about}, which does not say so of these bytes`];
  if (!events.some((event) => event.scan_id === scanId && event.decision === action))
    yield ['every tag is announced', `${about}, and no event says so`];
}

/** A scan that an outage spoiled is followed by another, and so is one whose tags a later write cleared. */
function* checkCount(job, scans) {
  const whole = scans.filter((scan) => verdictOf(scan) !== 'failed' && scan.attempts < MAX_ATTEMPTS);
  if (whole.length > 1 && !['overwritten', 'reviewed'].includes(job.story))
    yield ['each scan counts once', `${job.label} has the scans ${whole.map(({ id }) => id)}`];
}

/** The jobs of one key come in the order of their versions. */
function* checkPromotion({ jobs, promoted }) {
  const versioned = jobs.filter(({ bucket }) => bucket === BUCKETS.versioned);
  for (const [key, versions] of groupBy(versioned, (job) => job.key)) {
    const allowed = versions.filter(({ isGone, tags }) => !isGone && tags[TAG_KEYS.decision] === 'allow');
    const [present, right] = [promoted.get(key), allowed.at(-1)];
    if (present && !allowed.some(({ etag }) => etag === present))
      yield ['only allowed objects are promoted', `${versions[0].label}: ${key} is in the destination`];
    // A later version that was allowed for a time has replaced it, and has been removed since.
    else if (right?.etag !== present && !versions.slice(versions.indexOf(right) + 1).some(mayHaveBeenClean))
      yield ['every allowed object is promoted', `${right.label}: ${key} is not in the destination`];
  }
}

function* checkBackfill({ jobs, backfill }) {
  const { status, counts, total } = backfill;
  const present = jobs.filter(({ story }) => story === 'backfilled').length;
  const sums = [total.versions, versionsDone(backfill), counts.allow + counts.review + counts.block];
  if (status !== 'done' || counts.untagged > 0 || sums.some((sum) => sum !== present))
    yield [
      'a backfill counts each version once',
      `of ${present} versions, it is ${status} with ${total.versions}: ${JSON.stringify(counts)}`,
    ];
}

export function* checkObjects(evidence, records) {
  const scansByEtag = groupBy(records.scans, ({ object }) => object?.etag);
  for (const job of evidence.jobs) {
    const events = evidence.events.get(job.etag) ?? [];
    yield* checkEvents(job, events);
    yield* checkCount(job, scansByEtag.get(job.etag) ?? []);
    if (!job.isGone) yield* checkTags(job, events, records);
  }
  yield* checkPromotion(evidence);
  yield* checkBackfill(evidence);
}
