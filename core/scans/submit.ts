import { ulid } from 'ulid';
import type { Account } from '../accounts/account';
import { sha256 } from '../accounts/secrets';
import { ERRORS, Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { SECOND_MS } from '../time';
import { acceptScan } from './accept';
import type { IdempotencyClaim } from './idempotency-store';
import { isAccepted, isErased, type ScanRecord } from './record';
import { rollBackScan } from './roll-back';
import { ACCEPTING_MS } from './states';
import type { Deadlines, Submission, SubmitServices } from './submission';

/** A request without the later fields keeps the fingerprint that stored claims have. */
function fingerprintOf(submission: Submission): string {
  const { file, url, webhookUrl, scanTypes, metadataJson, filename, subject, policy, policyName } =
    submission;
  // The multipart name can change a decision, through the traits that it gives, and names a safe copy.
  const name = filename ?? ((policy ?? submission.wantedOutputs) && file?.name);
  // By its name, so that a retry is still the same request after a deploy has redefined it.
  const later = {
    filename: name,
    subject,
    policy: policyName ?? policy,
    outputs: submission.wantedOutputs,
    redact: submission.redact,
  };
  const laterFields = Object.values(later).some((field) => field !== undefined) ? [later] : [];
  return sha256(JSON.stringify([file?.hash, url, webhookUrl, scanTypes, metadataJson, ...laterFields]));
}

/** The scan that an earlier request with this key made, or undefined if that request came to nothing. */
async function earlierScan(
  services: SubmitServices,
  holder: IdempotencyClaim,
  claim: IdempotencyClaim,
): Promise<ScanRecord | undefined> {
  let scan = await services.scans.read(holder.scanId);
  // A new scan would store again what has just been erased.
  if (scan && isErased(scan)) throw new Refusal(ERRORS.scanErased);
  const mayBeRunning = claim.claimedAt - holder.claimedAt < ACCEPTING_MS && scan?.status !== 'abandoned';
  if (scan && !isAccepted(scan) && !mayBeRunning) scan = await rollBackScan(services, scan);
  const accepted = scan && isAccepted(scan) ? scan : undefined;
  if (!accepted && !mayBeRunning) return undefined;
  if (holder.fingerprint !== claim.fingerprint) throw new Refusal(ERRORS.idempotencyMismatch);
  if (!accepted) throw new Refusal(ERRORS.idempotencyInProgress);
  return accepted;
}

/** Returns an accepted scan: a new one, or the one that this `Idempotency-Key` has already made. */
export async function submitScan(
  services: SubmitServices,
  account: Account,
  submission: Submission,
  deadlines: Deadlines,
): Promise<ScanRecord> {
  const now = services.clock();
  const scanId = `scn_${ulid(now)}`;
  if (submission.idempotencyKey === undefined)
    return acceptScan(services, account, scanId, submission, deadlines);

  const claim: IdempotencyClaim = {
    accountId: account.id,
    keyHash: sha256(submission.idempotencyKey),
    fingerprint: fingerprintOf(submission),
    scanId,
    claimedAt: now,
    expiresAt: now + LIMITS.idempotencySeconds * SECOND_MS,
  };
  let holder = await services.idempotency.claim(claim);
  while (holder.scanId !== scanId) {
    const earlier = await earlierScan(services, holder, claim);
    if (earlier) return earlier;
    holder = await services.idempotency.claim(claim, holder);
  }
  try {
    return await acceptScan(services, account, scanId, submission, deadlines);
  } catch (error) {
    // The key is freed only once it is certain that no scan was accepted under it.
    const scan = await services.scans.read(scanId);
    if (!scan || scan.status === 'abandoned') await services.idempotency.release(holder);
    throw error;
  }
}
