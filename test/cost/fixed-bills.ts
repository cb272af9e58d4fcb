import { LIMITS } from '../../core/contract/limits';
import { RESCAN_LIMITS } from '../../core/results/rescan-states';
import { MAX_ATTEMPTS, MAX_DEFERRED_MS } from '../../core/scans/states';
import { DEFAULT_BUDGET_IMAGES } from '../../core/wiring/content-settings';
import { dollarsOf } from './meter';
import { PRICE, secondPrices } from './prices';

export const MONTH_MINUTES = 30 * 24 * 60;

/** Assumed, because there is no mirror to time: one update a day, and eleven runs that find none. */
const UPDATER_SECONDS_A_DAY = 90 + 11 * 10;

/** Lambda keeps five long polls of 20 seconds open on a queue whose concurrency is capped. */
const POLLS_A_MINUTE = 5 * 3;

/** Assumed: Lambda replaces even a warm scanner every two hours or so. */
export const COLD_STARTS_A_DAY = 12;

const countOf = (template, type) =>
  Object.values(template.raw.Resources).filter(({ Type }) => Type === type).length;

/** Dollars a month, by cause, with no scan at all. */
export function idleMonth({ template, sweep, ping, coldStart }) {
  return {
    'CloudWatch dashboard': countOf(template, 'AWS::CloudWatch::Dashboard') * PRICE.dashboardMonth,
    "Alarms, and the definitions' age":
      countOf(template, 'AWS::CloudWatch::Alarm') * PRICE.alarmMonth + PRICE.metricMonth,
    'Queue polling':
      countOf(template, 'AWS::Lambda::EventSourceMapping') *
      POLLS_A_MINUTE *
      MONTH_MINUTES *
      PRICE.sqsRequest,
    'Keep-warm': (MONTH_MINUTES / 5) * dollarsOf(ping) + 30 * COLD_STARTS_A_DAY * dollarsOf(coldStart),
    Sweeper: MONTH_MINUTES * dollarsOf(sweep),
    'Definitions updates and storage':
      30 * UPDATER_SECONDS_A_DAY * secondPrices(template).definitions.perSecond + 2 * PRICE.s3GbMonth,
  };
}

/** Dollars a month, by cause, that a service's first guard adds. `look` is the backfill's check for work, each minute. */
export function idleGuardMonth(guarded, unguarded, look) {
  const added = (type) => countOf(guarded, type) - countOf(unguarded, type);
  return {
    'Alarms, and the check of event delivery':
      added('AWS::CloudWatch::Alarm') * PRICE.alarmMonth + PRICE.metricMonth,
    'Queue polling':
      added('AWS::Lambda::EventSourceMapping') * POLLS_A_MINUTE * MONTH_MINUTES * PRICE.sqsRequest,
    "The backfill's schedule": MONTH_MINUTES * dollarsOf(look),
  };
}

/** Dollars, by cause, for a file that runs every function to its timeout on every try. */
export function worstFile(template, budgetCharacters) {
  const functions = secondPrices(template);
  const tries = ({ perSecond, timeoutSeconds }) =>
    (MAX_ATTEMPTS * timeoutSeconds + MAX_DEFERRED_MS / 1000) * perSecond;
  return {
    Download: tries(functions.fetcher),
    Scan: tries(functions['scanner-bulk']),
    'A try on the direct scanner, which hands the file over': ['scanner-direct', 'text']
      .map((name) => functions[name].timeoutSeconds * functions[name].perSecond)
      .reduce((one, other) => one + other),
    Rescans: (RESCAN_LIMITS.upload.budgetMs / 1000) * functions['scanner-rescan'].perSecond,
    'Text model': tries(functions.text),
    'Paid analysis': budgetCharacters * PRICE.comprehendCharacter + DEFAULT_BUDGET_IMAGES * PRICE.image,
    'Waiting request, two webhooks, 200 MB for a day':
      functions.api.timeoutSeconds * functions.api.perSecond +
      2 * LIMITS.webhookAttempts * LIMITS.webhookSilenceSeconds * functions.webhook.perSecond +
      (0.2 * PRICE.s3GbMonth) / 30,
  };
}
