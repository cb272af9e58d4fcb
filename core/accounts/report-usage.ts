import type { Statement, UsageReport } from '../contract/dashboard';
import { GUARD_ACCOUNT_ID } from '../contract/guard';
import type { Usage } from '../contract/responses';
import type { AccountServices } from '../services';
import { type Account, currentPeriod } from './account';
import { datesOf, periodId, periodsAt } from './billing-periods';
import { OVERAGE_CENTS_PER_SCAN } from './plans';
import { statementOf, usageOf } from './statement';

export async function readUsage({ usage, clock }: AccountServices, account: Account): Promise<Usage> {
  const period = currentPeriod(account, clock());
  return usageOf(period, (await usage.read(account.id, periodId(period))).used);
}

/** One for each ended period, newest first. The guard's account is never billed. */
export function readStatements({ usage, clock }: AccountServices, account: Account): Promise<Statement[]> {
  const ended = account.id === GUARD_ACCOUNT_ID ? [] : periodsAt(account.planHistory, clock()).ended;
  return Promise.all(
    ended
      .reverse()
      .map(async (period) => statementOf(period, (await usage.read(account.id, periodId(period))).used)),
  );
}

export async function readRunningPeriod(
  { usage, clock }: AccountServices,
  account: Account,
): Promise<Pick<UsageReport, 'current' | 'next_plan' | 'days'>> {
  const period = currentPeriod(account, clock());
  const { used, byDay } = await usage.read(account.id, periodId(period));
  return {
    current: statementOf(period, used),
    next_plan: period.next?.plan ?? null,
    days: datesOf(period).map((date) => ({ date, scans: byDay[date] ?? 0 })),
  };
}

export async function readUsageReport(services: AccountServices, account: Account): Promise<UsageReport> {
  // One reading of the clock, or a period that ends meanwhile would be both running and ended.
  const now = services.clock();
  const frozen = { ...services, clock: () => now };
  const [running, statements] = await Promise.all([
    readRunningPeriod(frozen, account),
    readStatements(frozen, account),
  ]);
  return { ...running, overage_cents_per_scan: OVERAGE_CENTS_PER_SCAN, statements };
}
