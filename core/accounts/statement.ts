import type { Statement } from '../contract/dashboard';
import type { Usage } from '../contract/responses';
import { isoDate } from '../time';
import { type Period, periodId } from './billing-periods';
import { OVERAGE_CENTS_PER_SCAN, overageScans, PLANS, priceCents } from './plans';

export function usageOf(period: Period, used: number): Usage {
  return {
    plan: period.plan,
    scans_used: used,
    scans_quota: PLANS[period.plan].quota,
    overage_scans: overageScans(period.plan, used),
    period_ends: isoDate(period.end),
  };
}

/** A period is priced by the plan that it ended on, with no proration. */
export function statementOf(period: Period, used: number): Statement {
  const usage = usageOf(period, used);
  const planCents = priceCents(period.plan, period.billing);
  const overageCents = usage.overage_scans * OVERAGE_CENTS_PER_SCAN;
  return {
    period_starts: periodId(period),
    ...usage,
    billing: period.billing,
    plan_cents: planCents,
    overage_cents: overageCents,
    total_cents: planCents + overageCents,
  };
}
