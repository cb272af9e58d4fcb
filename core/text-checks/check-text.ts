import { ulid } from 'ulid';
import { type Account, currentPeriod } from '../accounts/account';
import { periodId } from '../accounts/billing-periods';
import { readAccount } from '../accounts/manage-accounts';
import { hardLimit } from '../accounts/plans';
import { logger, recordMetric } from '../aws/telemetry';
import { ERRORS, Refusal } from '../contract/errors';
import type { Policy } from '../contract/policy';
import type { DoneTextAnalysis } from '../report/analysis';
import { isOutage, type StoredGap } from '../report/gaps';
import { type Redaction, requestedConditions } from '../report/on-request';
import { forRequest, namesOf } from '../results/findings';
import { refuseIfUsedUp } from '../scans/accept';
import type { Deadlines } from '../scans/submission';
import type { AccountServices } from '../services';
import { type TextFunction, TextFunctionError } from '../text-model/function-client';
import { checkedTextSchema } from '../wiring/text-messages';

export interface TextRequest {
  text: string;
  redact: Redaction;
  policy?: Policy;
}

type TextServices = AccountServices & { textFunction: TextFunction };

function engineFailure(): Refusal {
  recordMetric('EngineFailures');
  return new Refusal(ERRORS.engineUnavailable);
}

async function analyse(
  { textFunction, clock }: TextServices,
  { text, redact, policy }: TextRequest,
  { acceptBy }: Deadlines,
): Promise<{ analysis: DoneTextAnalysis; redacted?: string }> {
  const deadline = AbortSignal.timeout(Math.max(Math.ceil(acceptBy - clock()), 0));
  const requested = requestedConditions({ policy, redact });
  const checked = await textFunction
    .invoke({ text, redact, requested }, checkedTextSchema, deadline)
    .catch((error: unknown) => {
      if (deadline.aborted) throw new Refusal(ERRORS.busy);
      if (!(error instanceof TextFunctionError)) throw error;
      logger.error('A text was not checked', { error });
      throw engineFailure();
    });
  const analysis = forRequest(checked.analysis, requested);
  // Only its caller can try a text again, so an outage is an error. But where toxicity alone went unjudged,
  // a decision weighs that gap, and a text that is toxic anyway has its answer.
  const isAnswered = ({ affects }: StoredGap) =>
    affects.join() === 'toxic' && (policy || namesOf(analysis.findings, 'toxic').length > 0);
  const outages = analysis.gaps.filter((gap) => isOutage(gap) && !isAnswered(gap));
  if (analysis.status === 'done' && outages.length === 0) return { analysis, redacted: checked.redacted };
  const isThrottled = outages.length > 0 && outages.every(({ transient }) => transient === 'throttling');
  throw isThrottled ? new Refusal(ERRORS.busy) : engineFailure();
}

/** False if the plan's limit has been reached. */
async function count({ usage, clock }: AccountServices, account: Account): Promise<boolean> {
  const now = clock();
  const period = currentPeriod(account, now);
  // No scan has this id. It only makes the counting safe to repeat.
  const use = { id: `scn_${ulid(now)}`, accountId: account.id, periodId: periodId(period), createdAt: now };
  const noted = await usage.count(use, hardLimit(period.plan)).catch(async (error: unknown) => {
    // The write may have been made all the same.
    await usage.refund(use).catch(() => {});
    throw error;
  });
  if (!noted) return false;
  await usage.settle(use, noted).catch((error) => logger.warn('A usage note is left for later', { error }));
  return true;
}

/** Counts only once the answer is at hand. So a failure or a crash uses no quota, with no record to undo it by. */
export async function analyseAndCount(
  services: TextServices,
  account: Account,
  request: TextRequest,
  deadlines: Deadlines,
) {
  const period = currentPeriod(account, services.clock());
  await refuseIfUsedUp(services, account.id, periodId(period), hardLimit(period.plan));
  const checked = await analyse(services, request, deadlines);
  // The account may have been upgraded since it was read, and a paid plan is never refused.
  if (!(await count(services, account)) && !(await count(services, await readAccount(services, account.id))))
    throw new Refusal(ERRORS.quotaExceeded);
  recordMetric('TextsChecked');
  return checked;
}
