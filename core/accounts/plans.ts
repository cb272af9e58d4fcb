import type { PlanName } from '../contract/vocabulary';

export const BILLINGS = ['monthly', 'annual'] as const;
export type Billing = (typeof BILLINGS)[number];

export const PLANS: Record<PlanName, { quota: number; monthlyCents: number }> = {
  free: { quota: 10, monthlyCents: 0 },
  starter: { quota: 1000, monthlyCents: 1900 },
  growth: { quota: 4000, monthlyCents: 4900 },
  pro: { quota: 10_000, monthlyCents: 9900 },
};

export const OVERAGE_CENTS_PER_SCAN = 1;
const ANNUAL_PERCENT_OF_MONTHLY = 80;

export function priceCents(plan: PlanName, billing: Billing): number {
  const { monthlyCents } = PLANS[plan];
  return billing === 'annual' ? (monthlyCents * ANNUAL_PERCENT_OF_MONTHLY) / 100 : monthlyCents;
}

/** Paid plans have none: they run into overage. */
export const hardLimit = (plan: PlanName): number | undefined =>
  plan === 'free' ? PLANS.free.quota : undefined;

export const overageScans = (plan: PlanName, used: number): number => Math.max(0, used - PLANS[plan].quota);
