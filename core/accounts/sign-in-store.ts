import * as z from 'zod';
import { expiryAttribute } from '../aws/records';
import { Table } from '../aws/table';
import { type AccountServices, type Clients, createAccountServices } from '../services';
import { DAY_MS } from '../time';
import { KEY_PREFIXES } from '../wiring/table-layout';
import { sha256 } from './secrets';

const grantSchema = z.object({
  accountId: z.string(),
  timesDisabled: z.int(),
  validUntil: z.int(),
  /** Without one, it is an admin's. Adding somebody again revives none of their sessions. */
  member: z.object({ email: z.string(), addedAt: z.int() }).optional(),
});
const linkSchema = grantSchema.extend({ needsClick: z.boolean(), usedBy: z.string().optional() });

/** What a login link or a session grants, and until when. */
export type Grant = z.infer<typeof grantSchema>;
export type LoginLink = z.infer<typeof linkSchema>;

/** A session that has ended is remembered for this long, so that the page can say why. */
export const ENDED_SESSION_MS = 30 * DAY_MS;

const linkKey = (token: string) => ({ pk: KEY_PREFIXES.loginLink + sha256(token), sk: 'link' });
const sessionKey = (token: string) => ({ pk: KEY_PREFIXES.session + sha256(token), sk: 'session' });

/** Login links and sessions, each under its token's hash. The table's time to live only tidies up. */
export class SignInStore {
  constructor(private readonly table: Table) {}

  addLink(token: string, link: LoginLink): Promise<void> {
    return this.table.put({ ...linkKey(token), ...link, ...expiryAttribute(link.validUntil) });
  }

  async readLink(token: string): Promise<LoginLink | undefined> {
    return linkSchema.optional().parse(await this.table.get(linkKey(token)));
  }

  /** True for one session only, and again for that one: the SDK repeats a write whose reply was lost. */
  async spendLink(token: string, sessionToken: string): Promise<boolean> {
    const spent = await this.table.update(linkKey(token), {
      UpdateExpression: 'SET usedBy = :session',
      ConditionExpression: 'attribute_exists(pk) AND (attribute_not_exists(usedBy) OR usedBy = :session)',
      ExpressionAttributeValues: { ':session': sha256(sessionToken) },
    });
    return spent !== undefined;
  }

  addSession(token: string, session: Grant): Promise<void> {
    return this.table.put({
      ...sessionKey(token),
      ...session,
      ...expiryAttribute(session.validUntil + ENDED_SESSION_MS),
    });
  }

  async readSession(token: string): Promise<Grant | undefined> {
    return grantSchema.optional().parse(await this.table.get(sessionKey(token)));
  }

  deleteSession(token: string): Promise<void> {
    return this.table.delete(sessionKey(token));
  }
}

export interface SignInServices extends AccountServices {
  signIns: SignInStore;
}

export function createSignInServices(env: { ACCOUNTS_TABLE: string }, clients: Clients): SignInServices {
  return {
    ...createAccountServices(env, clients),
    signIns: new SignInStore(new Table(clients.dynamo, env.ACCOUNTS_TABLE)),
  };
}
