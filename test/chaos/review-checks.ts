import { MINUTE_MS } from '../../core/time';

/** With the events of changes that broke off a moment ago. */
export async function readAudit({ audit }, accountIds) {
  const log = Object.assign(audit.as('checker'), { clock: () => Date.now() + 2 * MINUTE_MS });
  return (await Promise.all(accountIds.map((id) => log.list(id, 1_000_000)))).flatMap(({ events }) => events);
}

/** A job's `reviews` say who was told that theirs stands. */
export function* checkReviews({ jobs, audit }, scansById) {
  const recorded = new Set(audit.map(({ action, target }) => `${action} ${target}`));
  for (const { label, scanId, reviews, isErased, subject, wasOverridden } of jobs) {
    const standing = reviews?.filter(({ stands }) => stands) ?? [];
    const stored = scansById.get(scanId)?.result?.review;
    if (standing.length > 1 || (!isErased && reviews && stored?.action !== standing[0]?.action))
      yield [
        'one review stands',
        `${label}: ${scanId} has ${stored?.action}, and its reviewers heard ${JSON.stringify(reviews)}`,
      ];
    const owed = [
      ...standing.map(({ action }) => `review_${action}ed`),
      ...(isErased && !subject ? ['scan_erased'] : []),
      ...(wasOverridden ? ['overridden'] : []),
    ];
    for (const action of owed.filter((each) => !recorded.has(`${each} ${scanId}`)))
      yield ['every change is audited', `${label}: ${scanId} has no event ${action}`];
  }
}
