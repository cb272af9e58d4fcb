import type { Account } from '../../core/accounts/account';
import { isoTime } from '../../core/time';
import type { Operator } from '../operator';
import { connect, type OperatorOptions } from '../operator-command';
import { printRecord } from '../terminal';

/** Holds no secret, so it can be pasted into a ticket. */
export async function describeAccount(operator: Operator, account: Account) {
  const { readRunningPeriod } = await import('../../core/accounts/report-usage');
  const { current, next_plan } = await readRunningPeriod(operator, account);
  return {
    account_id: account.id,
    name: account.name,
    disabled: account.disabled,
    created_at: isoTime(account.createdAt),
    key_created_at: isoTime(account.keyCreatedAt),
    ...current,
    next_plan,
  };
}

/** Prints the account as `act` leaves it. */
export async function showAccount(
  options: OperatorOptions,
  act: (operator: Operator) => Promise<Account>,
): Promise<void> {
  const operator = await connect(options);
  printRecord(await describeAccount(operator, await act(operator)), options);
}
