import * as z from 'zod';
import { Records } from '../aws/records';
import type { Table } from '../aws/table';
import { ROLES } from '../contract/members';
import { KEY_PREFIXES } from '../wiring/table-layout';
import { sha256 } from './secrets';

const memberSchema = z.object({ email: z.string(), role: z.enum(ROLES), addedAt: z.int() });
const teamSchema = z.object({ accountId: z.string(), members: z.array(memberSchema) });
export type Member = z.infer<typeof memberSchema>;

const teamOf = (accountId: string) => ({ pk: KEY_PREFIXES.team + accountId, sk: 'team' });
const pointersOf = (email: string) => KEY_PREFIXES.member + sha256(email);

/** Each account's members are one record. A pointer leads from an address to it, and grants nothing by itself. */
export class MemberStore {
  private readonly teams: Records<z.infer<typeof teamSchema>>;

  constructor(private readonly table: Table) {
    this.teams = new Records(table, teamSchema, ({ accountId }) => teamOf(accountId));
  }

  async list(accountId: string): Promise<Member[]> {
    return (await this.teams.read(teamOf(accountId)))?.members ?? [];
  }

  async find(accountId: string, email: string): Promise<Member | undefined> {
    return (await this.list(accountId)).find((member) => member.email === email);
  }

  async change(accountId: string, decide: (members: Member[]) => Member[]): Promise<void> {
    const key = teamOf(accountId);
    await this.teams.change(key, await this.teams.read(key), (team) => ({
      accountId,
      members: decide(team?.members ?? []),
    }));
  }

  addPointer(accountId: string, email: string): Promise<void> {
    return this.table.put({ pk: pointersOf(email), sk: accountId });
  }

  /** The oldest first, so that nobody can draw a person into their own account by adding them. */
  async membershipsOf(email: string): Promise<{ accountId: string; member: Member }[]> {
    const memberships = [];
    for await (const { sk } of this.table.between(pointersOf(email), { from: '0', to: '~' })) {
      const member = await this.find(String(sk), email);
      if (member) memberships.push({ accountId: String(sk), member });
    }
    return memberships.sort((one, other) => one.member.addedAt - other.member.addedAt);
  }
}
