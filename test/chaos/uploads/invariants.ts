// Each check yields `[invariant, detail]` for every violation that it finds.
import { Webhook } from 'standardwebhooks';
import { PLANS } from '../../../core/accounts/plans';
import { outputsOf } from '../../../core/outputs/json';
import { decisionOf } from '../../../core/policy/decision';
import { isAccepted } from '../../../core/scans/record';
import { MAX_ATTEMPTS } from '../../../core/scans/states';
import { outputKey } from '../../../core/wiring/bucket-layout';
import { verdictOf } from '../report';
import { groupBy } from '../stored-state';
import { POLICIES, wantsOutputs } from './workload';

const STRICTNESS = ['allow', 'review', 'block'];

/** Worked out here, and not by the product's own rules. */
function rightAction({ policy, size }, verdict, review) {
  if (policy === 'held' && verdict === 'clean') return review?.action ?? 'review';
  if (size > POLICIES[policy].max_bytes) return 'block';
  const lenient = policy === 'lenient' && { toxic: 'review', nsfw: 'allow' }[verdict];
  return lenient || (verdict === 'clean' ? 'allow' : 'block');
}

function invariantFor(job, verdict) {
  if (job.isOverridden) return 'overrides hold';
  if (verdict !== 'clean' || job.verdict !== 'infected') return 'verdicts are right';
  return job.release > job.releasesBefore
    ? 'new definitions reach earlier scans'
    : 'no infected file is clean';
}

function* checkReport(job, where, { verdict, status, decision, file_hash }, otherVerdicts) {
  const shown = verdict ?? (status === 'failed' ? 'failed' : undefined);
  if (!shown) return;
  const about = `${job.label}: ${job.scanId}, ${where},`;
  const isRight = [job.verdict, 'failed', ...otherVerdicts].includes(shown);
  if (!isRight) yield [invariantFor(job, shown), `${about} is ${shown} and not ${job.verdict}`];
  else if (file_hash && file_hash !== `sha256:${job.hash}`)
    yield ['verdicts are right', `${about} has another file's hash`];

  const right = job.policy && rightAction(job, isRight ? shown : job.verdict, decision?.review);
  const action = decision?.action;
  const isUnchecked = decision?.reasons.some(({ condition }) => /^(failed|gap):/.test(condition));
  if (action === right || (isUnchecked && STRICTNESS.indexOf(action) > STRICTNESS.indexOf(right))) return;
  yield [
    action === 'allow' ? 'nothing is wrongly allowed' : 'decisions are right',
    `${about} has the decision ${action} and not ${right}`,
  ];
}

/** What the caller and the receiver were told on the way. */
function* checkReports(job) {
  const interim = job.release > job.releasesBefore ? 'clean' : job.interim;
  for (const body of job.seen) yield* checkReport(job, 'as answered', body, [interim]);
  for (const { event } of job.deliveries) yield* checkReport(job, 'as sent', event, [interim]);
}

function* checkEnd(job, scan, { spentHashes }) {
  const verdict = verdictOf(scan);
  const { fileHash } = scan.result;
  const stored = { verdict, decision: decisionOf(scan), file_hash: fileHash && `sha256:${fileHash}` };
  // The two documented ways in which a file goes without its rescan.
  const wasNeverKept = scan.mode === 'presigned' && !scan.stored && scan.attempts === MAX_ATTEMPTS;
  const isExcused = job.release > job.releasesBefore && (spentHashes.has(job.hash) || wasNeverKept);
  yield* checkReport(job, 'as stored', stored, isExcused ? ['clean'] : []);
  const last = job.seen.at(-1);
  if (last.status !== scan.status || (job.wasPolledAtEnd && (last.verdict ?? 'failed') !== verdict))
    yield [
      'callers get the result',
      `${job.label}: ${scan.id} is ${verdict}, and its caller gets ${JSON.stringify(last)}`,
    ];
}

function* checkOutputs(job, scan, fileKeys) {
  const about = `${job.label}: ${scan.id}`;
  const { safe_copy, text } = outputsOf(scan, scan.result) ?? {};
  if (!safe_copy || !text) return yield ['every output is there', `${about} has ended without its outputs`];
  if (verdictOf(scan) === 'infected' && [safe_copy, text].some(({ status }) => status === 'done'))
    yield ['nothing is wrongly allowed', `${about} is infected, and has an output`];
  for (const { hash } of scan.outputFiles ? Object.values(scan.outputs ?? {}) : [])
    if (hash && !fileKeys.includes(outputKey(scan.id, hash)))
      yield ['every output is there', `${about} lacks the file of an output`];
}

function* checkWebhook({ label, deliveries, refusals }, scan, webhookSecret) {
  const about = `${label}: ${scan.id}`;
  const isDelivered = scan.events.length > 0 && scan.events.every(({ status }) => status === 'delivered');
  if (deliveries.length <= refusals || !isDelivered)
    yield [
      'every webhook arrives',
      `${about} had ${deliveries.length} attempts, and an event is not delivered`,
    ];
  const sent = groupBy(deliveries, ({ headers }) => headers['webhook-id']);
  const ids = scan.events.map(({ id }) => id);
  if (sent.size !== ids.length || !ids.every((id) => sent.has(id)))
    yield ['one webhook-id', `${about} has the events ${ids}, and was sent ${[...sent.keys()]}`];
  const told = sent.get(ids.at(-1))?.at(-1).event.verdict;
  if (told && told !== verdictOf(scan))
    yield ['every webhook arrives', `${about} is ${verdictOf(scan)}, and its last event says ${told}`];
  for (const { raw, headers } of deliveries) {
    const sentAt = new Date(1000 * headers['webhook-timestamp']);
    if (headers['webhook-signature'] !== new Webhook(webhookSecret).sign(headers['webhook-id'], sentAt, raw))
      yield ['every webhook arrives', `${about} had a delivery with a wrong signature`];
  }
}

function* checkStaysErased({
  label,
  scanId,
  polledStatus,
  answersAfterErasure,
  deliveries,
  deliveriesAtErasure,
}) {
  const about = `${label}: ${scanId}`;
  if (polledStatus !== 404) yield ['nothing erased comes back', `${about} is answered with ${polledStatus}`];
  if (answersAfterErasure && String(answersAfterErasure) !== '404,410')
    yield ['nothing erased comes back', `${about} got ${answersAfterErasure} for a poll and a repeat`];
  // An attempt that had begun may still arrive.
  if (deliveries.length > deliveriesAtErasure + 1)
    yield ['nothing erased comes back', `${about} went on sending webhooks`];
}

function* checkJob(job, { accounts, fileKeys }, records) {
  const scan = records.scansById.get(job.scanId);
  if (!job.scanId) {
    if (job.status !== 429 || job.plan !== 'free')
      yield ['every scan ends', `${job.label} was never accepted: ${job.status ?? 'no answer'}`];
    return;
  }
  yield* checkReports(job);
  if (job.isErased) yield* checkStaysErased(job);
  else if (!scan?.result)
    yield ['every scan ends', `${job.label}: ${job.scanId} is ${scan?.status ?? 'gone'}`];
  else {
    yield* checkEnd(job, scan, records);
    if (wantsOutputs(job)) yield* checkOutputs(job, scan, fileKeys);
    if (job.hasWebhook) yield* checkWebhook(job, scan, accounts[job.plan].webhookSecret);
  }
}

function* checkCounts({ jobs, accounts }, { scans }) {
  const jobsByScan = groupBy(jobs, ({ scanId }) => scanId);
  for (const scan of scans.filter(isAccepted)) {
    const told = jobsByScan.get(scan.id)?.length ?? 0;
    if (told !== 1) yield ['each scan counts once', `${told} callers were told of ${scan.id}`];
  }
  for (const [plan, { id, scansUsed }] of Object.entries(accounts)) {
    const accepted = scans.filter((scan) => isAccepted(scan) && scan.accountId === id).length;
    if (scansUsed !== accepted || (plan === 'free' && accepted > PLANS.free.quota))
      yield [
        'each scan counts once',
        `the ${plan} account has ${accepted} scans and is charged ${scansUsed}`,
      ];
  }
}

/** Holds what each caller and receiver saw against the stored records, and both against the right answer. */
export function* checkUploads(evidence, records) {
  for (const job of evidence.jobs) yield* checkJob(job, evidence, records);
  yield* checkCounts(evidence, records);
  const { profile, faults } = evidence;
  const happened = new Map(Object.values(faults).flat());
  for (const fault of Object.keys({ ...profile.writes, ...profile.messages }))
    if (!happened.has(fault)) yield ['every fault happens', `no ${fault}`];
}
