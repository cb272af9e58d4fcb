import type { Usage } from '../../core/contract/responses';
import { PLAN_NAMES } from '../../core/contract/vocabulary';
import { count, date, pluralize } from '../format';
import { Notice } from './states';

const WARN_FROM = 0.8;

const upgrade = ({ plan }: Usage) =>
  plan === PLAN_NAMES.at(-1) ? '' : 'For more now, ask the operator for a larger plan.';

const whyRefused = (usage: Usage): string =>
  `The free plan allows ${pluralize(usage.scans_quota, 'scan')} a month. New scans are refused until ${date(usage.period_ends)}, 00:00 UTC. ${upgrade(usage)}`;

/** Nothing, until most of the quota is used. */
export function QuotaNotice({ usage }: { usage: Usage }) {
  const { plan, scans_used: used, scans_quota: quota, period_ends } = usage;
  if (used < quota * WARN_FROM) return null;
  const until = `until ${date(period_ends)}, 00:00 UTC`;
  if (used >= quota) {
    return (
      <Notice tone="warn" title="The quota is used up">
        {plan === 'free'
          ? whyRefused(usage)
          : `The plan includes ${pluralize(quota, 'scan')} a month. Further scans are billed as overage ${until}. ${upgrade(usage)}`}
      </Notice>
    );
  }
  return (
    <Notice tone="warn" title={`${count(quota - used)} of ${pluralize(quota, 'scan')} left`}>
      After that, scans are {plan === 'free' ? 'refused' : 'billed as overage'} {until}. {upgrade(usage)}
    </Notice>
  );
}
