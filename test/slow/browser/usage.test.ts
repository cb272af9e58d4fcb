import { datesOf, periodId, periodsAt } from '../../../core/accounts/billing-periods';
import { setPlan } from '../../../core/accounts/manage-accounts';
import { chooseFiles, expectUsable, press, see, visit } from '../../support/browser';
import { olderAccount, recordUsage } from '../../support/dashboard';
import { cardOf, enter, page, service, useDashboard } from './fixture';

useDashboard();

test('usage shows overage, a pending change, each day and past statements', async () => {
  const user = await olderAccount(service, 80, { name: 'Acme', plan: 'starter', billing: 'annual' });
  const { ended, current } = periodsAt(user.account.planHistory, Date.now());
  await recordUsage(service, user.account.id, periodId(ended[0]), { [periodId(ended[0])]: 1250 });
  const days = datesOf(current)
    .slice(0, 15)
    .map((date, index) => [date, 10 * (1 + ((index * 4) % 15))]);
  await recordUsage(service, user.account.id, periodId(current), Object.fromEntries(days));
  await setPlan(service.operator, user.account.id, { plan: 'free' });
  await enter(user);
  await see(page, 'Further scans are billed as overage');
  await visit(page, 'Usage');
  for (const text of ['1,200 of 1,000', '200 scans at $0.01', '$2.00', 'The plan changes to Free', '$17.70'])
    await see(page, text);
  expect(await page.getByTitle(/: [1-9]\d* scans$/).count()).toBe(15);
  await expectUsable(page, 'usage');
});

test('a free account is warned beforehand, and a refusal gives the limit, the date and a way on', async () => {
  const user = await enter(await service.newAccount('free'));
  await Promise.all(Array.from({ length: 7 }, () => user.postJson()));
  await chooseFiles(page, { 'eighth.txt': 'Some words' });
  await see(page, '2 of 10 scans left');
  await Promise.all([user.postJson(), user.postJson()]);
  await chooseFiles(page, { 'eleventh.txt': 'Some words' });
  const reset = new Date((await user.usage()).period_ends).toLocaleDateString('en-US', {
    dateStyle: 'medium',
    timeZone: 'UTC',
  });
  for (const text of ['were used up', 'not counted']) await see(cardOf('eleventh.txt'), text);
  for (const text of ['The quota is used up', '10 scans a month', `until ${reset}`, 'ask the operator'])
    await see(page, text);
  await expectUsable(page, 'quota');

  await setPlan(service.operator, user.account.id, { plan: 'starter' });
  await press(cardOf('eleventh.txt'), 'Retry');
  await see(cardOf('eleventh.txt'), 'Clean');
  await page.getByText('The quota is used up').waitFor({ state: 'hidden' });
});

test('an open Usage page follows scans that the API makes', async () => {
  await page.clock.install();
  const user = await enter();
  await visit(page, 'Usage');
  await see(page, /^0 of 10,000/);
  await user.postJson();
  await page.clock.fastForward('00:10');
  await see(page, /^1 of 10,000/);
});
