import { MB } from '../../../core/contract/limits';
import { deadlinesOf } from '../../../core/http/deadlines';

test.each([
  ['a request that came at once', [0, 0, 0], [20, 25, 25]],
  ['a cold start of 8 seconds', [8, 0, 0], [12, 17, 17]],
  ['a busy process that kept an upload waiting for 22 seconds', [22, 22, 3 * MB], [-2, 3, 3]],
  ['an upload that took a minute on a slow link', [60, 0, 4 * MB], [20, 25, -35]],
])('the seconds that are left after %s', (_, [sinceArrival, sinceInvocation, bytes], expected) => {
  const event = { body: 'x'.repeat(bytes), requestContext: { requestTimeEpoch: -sinceArrival * 1000 } };
  const context = { getRemainingTimeInMillis: () => (29 - sinceInvocation) * 1000 };
  const { acceptBy, answerBy, waitUntil } = deadlinesOf({ event, context }, 0);
  expect([acceptBy, answerBy, waitUntil].map((ms) => ms / 1000)).toEqual(expected);
});
