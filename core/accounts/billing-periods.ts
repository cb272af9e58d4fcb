import * as z from 'zod';
import { PLAN_NAMES, type PlanName } from '../contract/vocabulary';
import { DAY_MS, isoDate } from '../time';
import { BILLINGS, type Billing, PLANS } from './plans';

export const planChangeSchema = z.object({
  at: z.int(),
  plan: z.enum(PLAN_NAMES),
  billing: z.enum(BILLINGS),
});
export type PlanChange = z.infer<typeof planChangeSchema>;

/** Oldest first, from the plan that the account opened with. Every period follows from it, so no job rolls one over. */
export type PlanHistory = readonly [PlanChange, ...PlanChange[]];

export interface Period {
  start: number;
  /** The moment of the reset, which belongs to the next period. */
  end: number;
  plan: PlanName;
  billing: Billing;
  billingDay: number;
  /** A downgrade or cancellation that waits for the end. */
  next?: { plan: PlanName; billing: Billing };
}

/** Names the period's usage counter. An upgrade moves only the end, which is how usage carries over. */
export const periodId = (period: Period): string => isoDate(period.start);

export const datesOf = ({ start, end }: Period): string[] =>
  Array.from({ length: (end - start) / DAY_MS }, (_, day) => isoDate(start + day * DAY_MS));

function nextBillingDate(after: number, billingDay: number): number {
  const date = new Date(after);
  const inMonth = (month: number): number => {
    const lastDay = new Date(Date.UTC(date.getUTCFullYear(), month + 1, 0)).getUTCDate();
    return Date.UTC(date.getUTCFullYear(), month, Math.min(billingDay, lastDay));
  };
  const thisMonth = inMonth(date.getUTCMonth());
  return thisMonth > after ? thisMonth : inMonth(date.getUTCMonth() + 1);
}

function subscribe(start: number, { at, plan, billing }: PlanChange): Period {
  const billingDay = plan === 'free' ? 1 : new Date(at).getUTCDate();
  return { start, end: nextBillingDate(at, billingDay), plan, billing, billingDay };
}

function following(period: Period): Period {
  const { plan, billing } = period.next ?? period;
  const billingDay = plan === 'free' ? 1 : period.billingDay;
  return { start: period.end, end: nextBillingDate(period.end, billingDay), plan, billing, billingDay };
}

function applyChange({ next: _withdrawn, ...period }: Period, change: PlanChange): Period {
  const { plan, billing } = change;
  if (PLANS[plan].quota < PLANS[period.plan].quota) return { ...period, next: { plan, billing } };
  return period.plan === 'free' ? subscribe(period.start, change) : { ...period, plan, billing };
}

export function periodsAt(
  [opening, ...changes]: PlanHistory,
  now: number,
): { ended: Period[]; current: Period } {
  const ended: Period[] = [];
  let current = subscribe(opening.at - (opening.at % DAY_MS), opening);
  const advanceTo = (time: number): void => {
    for (; current.end <= time; current = following(current)) ended.push(current);
  };
  for (const change of changes) {
    advanceTo(change.at);
    current = applyChange(current, change);
  }
  advanceTo(now);
  return { ended, current };
}
