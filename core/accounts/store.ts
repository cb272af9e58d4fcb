import { Records } from '../aws/records';
import type { Table } from '../aws/table';
import { KEY_PREFIXES } from '../wiring/table-layout';
import { type Account, accountSchema } from './account';

const keyOf = (accountId: string) => ({ pk: KEY_PREFIXES.account + accountId, sk: 'account' });

export class AccountStore {
  private readonly records: Records<Account>;

  constructor(private readonly table: Table) {
    this.records = new Records(table, accountSchema, (account) => keyOf(account.id));
  }

  read(accountId: string): Promise<Account | undefined> {
    return this.records.read(keyOf(accountId));
  }

  async list(): Promise<Account[]> {
    const accounts: Account[] = [];
    for await (const item of this.table.scanPrefix(KEY_PREFIXES.account))
      accounts.push(this.records.parse(item));
    return accounts.sort((first, second) => first.id.localeCompare(second.id));
  }

  create(account: Account): Promise<Account> {
    return this.records.change(keyOf(account.id), undefined, (current) => current ?? account);
  }

  async change(accountId: string, decide: (current: Account) => Account): Promise<Account | undefined> {
    return this.records.change(
      keyOf(accountId),
      await this.read(accountId),
      (current) => current && decide(current),
    );
  }
}
