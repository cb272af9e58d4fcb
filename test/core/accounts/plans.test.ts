import fc from 'fast-check';
import { withPlanChange } from '../../../core/accounts/account';
import { datesOf, periodId, periodsAt } from '../../../core/accounts/billing-periods';
import { BILLINGS, hardLimit, PLANS } from '../../../core/accounts/plans';
import { statementOf } from '../../../core/accounts/statement';
import { PLAN_NAMES } from '../../../core/contract/vocabulary';
import { DAY_MS, isoDate } from '../../../core/time';

/** From entries such as "2026-01-31T12:00Z pro". */
const historyOf = (entries) =>
  entries.split(', ').map((entry) => {
    const [at, plan, billing = 'monthly'] = entry.split(' ');
    return { at: Date.parse(at), plan, billing };
  });
const currentAt = (history, now) => periodsAt(history, now).current;
const shown = (period) =>
  `${period.plan} ${periodId(period)} ${isoDate(period.end)}${period.next ? ` then ${period.next.plan}` : ''}`;

describe('periods', () => {
  // biome-ignore format: one case a line
  test.each([
    ['free resets on the first', '2026-03-17 free', '2026-03-31T23:59:59.999Z', 'free 2026-03-17 2026-04-01'],
    ['the reset belongs to the new period', '2026-03-17 free', '2026-04-01', 'free 2026-04-01 2026-05-01'],
    ['paid resets on its billing day', '2026-12-17T23:30Z pro', '2026-12-18', 'pro 2026-12-17 2027-01-17'],
    ['day 29 falls on 28 February', '2026-01-29 pro', '2026-02-01', 'pro 2026-01-29 2026-02-28'],
    ['day 30 falls on a leap day', '2028-01-30 pro', '2028-02-01', 'pro 2028-01-30 2028-02-29'],
    ['day 31 comes back after February', '2026-01-31 pro', '2026-02-28', 'pro 2026-02-28 2026-03-31'],
    ['day 31 falls on 30 April', '2026-01-31 pro', '2026-04-01', 'pro 2026-03-31 2026-04-30'],
    ['annual billing keeps monthly periods', '2026-01-10 pro annual', '2026-06-15', 'pro 2026-06-10 2026-07-10'],
    ['an upgrade keeps the period', '2026-01-10 starter, 2026-01-20 pro', '2026-01-20', 'pro 2026-01-10 2026-02-10'],
    ['leaving free sets the billing day and keeps the counter', '2025-11-05 free, 2026-01-31T09:00Z starter', '2026-02-02', 'starter 2026-01-01 2026-02-28'],
    ['a downgrade waits', '2026-01-10 pro, 2026-01-20 starter', '2026-02-09T23:59Z', 'pro 2026-01-10 2026-02-10 then starter'],
    ['a downgrade keeps the billing day', '2026-01-10 pro, 2026-01-20 starter', '2026-02-10', 'starter 2026-02-10 2026-03-10'],
    ['a downgrade at the reset waits a whole period', '2026-01-10 pro, 2026-02-10 starter', '2026-02-10', 'pro 2026-02-10 2026-03-10 then starter'],
    ['the later of two downgrades holds', '2026-01-10 pro, 2026-01-11 free, 2026-01-12 growth', '2026-01-13', 'pro 2026-01-10 2026-02-10 then growth'],
    ['a cancellation runs on to the next first', '2026-01-10 pro, 2026-01-20 free', '2026-02-10', 'free 2026-02-10 2026-03-01'],
    ['the present plan withdraws a cancellation', '2026-01-10 pro, 2026-01-20 free, 2026-01-21 pro', '2026-02-10', 'pro 2026-02-10 2026-03-10'],
    ['an upgrade withdraws a cancellation', '2026-01-10 starter, 2026-01-20 free, 2026-01-21 pro', '2026-02-10', 'pro 2026-02-10 2026-03-10'],
    ['coming back sets a new billing day', '2026-01-10 pro, 2026-01-20 free, 2026-02-23 growth', '2026-03-23', 'growth 2026-03-23 2026-04-23'],
    ['cancelling free changes nothing', '2026-01-10 free, 2026-01-20 free', '2026-01-21', 'free 2026-01-10 2026-02-01'],
    ['an account left for years is still right', '2026-01-31 pro, 2026-02-01 growth', '2032-03-01', 'growth 2032-02-29 2032-03-31'],
  ])('%s', (_, entries, now, expected) => {
    expect(shown(currentAt(historyOf(entries), Date.parse(now)))).toBe(expected);
  });

  test('a change from a slow clock still comes last', () => {
    const [cancel] = historyOf('2026-01-15 free');
    const { planHistory } = withPlanChange(
      { planHistory: historyOf('2026-01-10 starter, 2026-01-20 pro') },
      cancel,
    );
    expect(planHistory.at(-1)).toEqual({ ...cancel, at: Date.parse('2026-01-20') });
  });
});

describe('statements', () => {
  test.each([
    ['free', 10, 10, 0, 0],
    ['starter', 1000, 1000, 0, 1900],
    ['starter', 1001, 1000, 1, 1901],
    ['starter annual', 0, 1000, 0, 1520],
    ['growth', 4250, 4000, 250, 5150],
    ['growth annual', 4250, 4000, 250, 4170],
    ['pro', 9999, 10_000, 0, 9900],
    ['pro annual', 1_010_000, 10_000, 1_000_000, 1_007_920],
  ])('%s with %i scans', (plan, used, scans_quota, overage_scans, total_cents) => {
    expect(statementOf(currentAt(historyOf(`2026-01-10 ${plan}`), 0), used)).toMatchObject({
      ...{ scans_used: used, scans_quota, overage_scans, total_cents },
      overage_cents: overage_scans,
      plan_cents: total_cents - overage_scans,
    });
  });

  test('only the free plan has a hard limit', () => {
    expect(PLAN_NAMES.map(hardLimit)).toEqual([10, undefined, undefined, undefined]);
  });
});

describe('for any history', () => {
  // Whole days make changes land exactly on a reset; the rest land anywhere.
  const gap = fc.oneof(
    fc.nat(70).map((days) => days * DAY_MS),
    fc.nat(70 * DAY_MS),
  );
  const step = fc.record({
    gap,
    plan: fc.constantFrom(...PLAN_NAMES),
    billing: fc.constantFrom(...BILLINGS),
  });
  const story = fc
    .tuple(fc.nat(1500), fc.array(step, { minLength: 1, maxLength: 10 }), gap)
    .map(([day, steps, rest]) => {
      let at = Date.UTC(2026, 0, 1 + day);
      const history = steps.map(({ gap: wait, ...change }) => {
        at += wait;
        return { at, ...change };
      });
      return { history, now: at + rest };
    });
  const always = (holds) => fc.assert(fc.property(story, step, holds), { seed: 20_260_131, numRuns: 500 });
  const changed = (history, now, { plan, billing }) => [...history, { at: now, plan, billing }];

  test('periods cover the time since opening without gap or overlap, each with its own counter', () =>
    always(({ history, now }) => {
      const { ended, current } = periodsAt(history, now);
      const all = [...ended, current];
      expect(periodId(all[0])).toBe(isoDate(history[0].at));
      expect(all.slice(1).map(({ start }) => start)).toEqual(ended.map(({ end }) => end));
      expect(new Set(all.map(periodId)).size).toBe(all.length);
      expect(datesOf(current)).toContain(isoDate(now));
      expect(current.end - now).toBeLessThanOrEqual(31 * DAY_MS);
    }));

  test("every period ends at midnight on its billing day, or on a shorter month's last", () =>
    always(({ history, now }) => {
      for (const { end, plan, billingDay } of periodsAt(history, now + 400 * DAY_MS).ended) {
        const day = new Date(end).getUTCDate();
        const isLastDay = new Date(end + DAY_MS).getUTCDate() === 1;
        expect(end % DAY_MS).toBe(0);
        expect(day).toBe(plan === 'free' ? 1 : isLastDay ? Math.min(day, billingDay) : billingDay);
      }
    }));

  test('a change keeps the counter, never lowers the quota at once, and rewrites no ended period', () =>
    always(({ history, now }, change) => {
      const before = periodsAt(history, now);
      const after = periodsAt(changed(history, now, change), now);
      expect(after.ended).toEqual(before.ended);
      expect(periodId(after.current)).toBe(periodId(before.current));
      expect(PLANS[after.current.plan].quota).toBe(
        Math.max(PLANS[before.current.plan].quota, PLANS[change.plan].quota),
      );
      if (before.current.plan !== 'free') expect(after.current.end).toBe(before.current.end);
    }));

  test('the last change holds from the next period on, and repeating it changes nothing', () =>
    always(({ history, now }, change) => {
      const once = changed(history, now, change);
      const current = currentAt(once, now);
      for (const later of [current.end, current.end + 365 * DAY_MS])
        expect(currentAt(once, later)).toMatchObject({ plan: change.plan, billing: change.billing });
      expect(currentAt(changed(once, now, change), now)).toEqual(current);
    }));
});
