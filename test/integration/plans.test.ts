import { periodId, periodsAt } from '../../core/accounts/billing-periods';
import { setPlan } from '../../core/accounts/manage-accounts';
import { olderAccount, recordUsage } from '../support/dashboard';
import { startService } from '../support/service';
import { listedIn } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';

let service;
beforeAll(async () => {
  service = await startService();
});
afterAll(() => service?.stop());

const command = async (...args) => JSON.parse((await service.cli('account', ...args, '--json')).stdout);
const submit = (caller, times) =>
  Promise.all(Array.from({ length: times }, async () => (await caller.postJson()).status));

test('an upgrade among racing submissions loses no count, and lifts the limit at once', async () => {
  const caller = await service.newAccount('free');
  await submit(caller, 6);
  const racing = submit(caller, 24);
  await caller.usage();
  await setPlan(service.operator, caller.account.id, { plan: 'starter' });
  const [before, after] = await Promise.all([racing, submit(caller, 10)]);

  expect(after).toEqual(Array(10).fill(200));
  expect(before.filter((status) => status !== 200 && status !== 429)).toEqual([]);
  const accepted = 16 + before.filter((status) => status === 200).length;
  expect(await caller.usage()).toMatchObject({ plan: 'starter', scans_quota: 1000, scans_used: accepted });
  expect(await listedIn(service, caller.account.id)).toHaveLength(accepted);
});

test('a submission that began on the free plan is not refused for scans made after an upgrade', async () => {
  const caller = await service.newAccount('free');
  let release;
  service.aws.intercept = ({ action }) =>
    action === 'UpdateItem' && !release
      ? new Promise((resolve) => {
          release = resolve;
        })
      : undefined;
  const held = submit(caller, 1);
  await waitFor(() => release);
  await setPlan(service.operator, caller.account.id, { plan: 'starter' });
  await submit(caller, 10);
  release();
  expect([await held, (await caller.usage()).scans_used]).toEqual([[200], 11]);
});

test('downgrades and cancellations among racing submissions refuse none, and are all recorded', async () => {
  const caller = await service.newAccount('pro');
  const changes = ['growth', 'free', 'starter'].map((plan) =>
    setPlan(service.operator, caller.account.id, { plan }),
  );
  const [statuses] = await Promise.all([submit(caller, 15), ...changes]);
  expect(statuses).toEqual(Array(15).fill(200));
  expect(await caller.usage()).toMatchObject({ plan: 'pro', scans_quota: 10_000, scans_used: 15 });
  expect((await service.operator.accounts.read(caller.account.id)).planHistory).toHaveLength(4);
});

test('the commands upgrade at once, and cancel at the end of the period', async () => {
  const caller = await service.newAccount('free');
  const { id } = caller.account;
  await submit(caller, 10);
  expect(await submit(caller, 1)).toEqual([429]);
  expect(await command('set-plan', id, 'growth', '--billing', 'annual')).toMatchObject({
    plan: 'growth',
    scans_used: 10,
    plan_cents: 3920,
    next_plan: null,
  });
  expect(await command('cancel', id)).toMatchObject({ plan: 'growth', billing: 'annual', next_plan: 'free' });
  expect(await submit(caller, 1)).toEqual([200]);
  expect(await command('show', id)).toMatchObject({
    ...(await caller.usage()),
    account_id: id,
    scans_used: 11,
  });
});

test('an account left alone has a statement for each ended period, and starts the present one at zero', async () => {
  const caller = await olderAccount(service, 370, { plan: 'starter' });
  const { id, planHistory } = caller.account;
  const first = periodId(periodsAt(planHistory, Date.now()).ended[0]);
  await recordUsage(service, id, first, { [first]: 1003 });
  const statements = await command('statement', id);
  expect(statements.map(({ total_cents }) => total_cents)).toEqual([...Array(11).fill(1900), 1903]);
  expect(statements.at(-1)).toMatchObject({ period_starts: first, overage_scans: 3, overage_cents: 3 });
  expect(await caller.usage()).toMatchObject({ scans_used: 0, overage_scans: 0 });
});

test('a paid plan runs past its quota into overage', async () => {
  const caller = await service.newAccount('starter');
  const period = periodId(periodsAt(caller.account.planHistory, Date.now()).current);
  await recordUsage(service, caller.account.id, period, { [period]: 999 });
  expect(await submit(caller, 3)).toEqual([200, 200, 200]);
  expect(await caller.usage()).toMatchObject({ scans_used: 1002, overage_scans: 2 });
});

test('the list shows no secret, and keeps escape codes in a name from the terminal', async () => {
  const name = 'Acme\u001b[2J<script>';
  const { account } = await service.newAccount('free', name);
  const { stdout } = await service.cli('account', 'list');
  expect(stdout).toContain('Acme\\u001b[2J<script>');
  const listed = await command('list');
  expect(listed).toContainEqual(expect.objectContaining({ account_id: account.id, name, plan: 'free' }));
  for (const secret of [account.webhookSecret, account.keyHash])
    expect(JSON.stringify(listed)).not.toContain(secret);
});

test.each([
  [['set-plan', 'acc_none', 'gold'], 2, 'free, starter, growth, pro'],
  [['cancel', 'acc_none'], 1, 'Account not found'],
])('account %j fails and says why', async (args, code, cause) => {
  expect(await service.cli('account', ...args)).toMatchObject({
    code,
    stderr: expect.stringContaining(cause),
  });
});
