import * as z from 'zod';
import { Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { ListedMember, Role } from '../contract/members';
import type { AccountServices } from '../services';
import { isoTime } from '../time';
import { readAccount } from './manage-accounts';
import type { Member } from './member-store';

const addressSchema = z.email({ pattern: z.regexes.unicodeEmail });

/** Only ASCII letters lose their case: a Kelvin sign would otherwise pass for somebody else's K. */
export const plainAddress = (email: string): string =>
  email.trim().replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** It may have been copied from a mail program, as `Jo <jo@example.com>`. */
function parseAddress(text: string): string {
  const email = plainAddress(/<([^<>]*)>\s*$/.exec(text)?.[1] ?? text).replace(/^mailto:/, '');
  if (email.length <= 254 && addressSchema.safeParse(email).success && !/[\p{C},;]/u.test(email))
    return email;
  throw Refusal.badRequest('Give one e-mail address, such as jo@example.com');
}

export const memberJson = ({ email, role, addedAt }: Member): ListedMember => ({
  email,
  role,
  added_at: isoTime(addedAt),
});

export async function listMembers(services: AccountServices, accountId: string): Promise<Member[]> {
  await readAccount(services, accountId);
  return services.members.list(accountId);
}

export async function readMember(
  services: AccountServices,
  accountId: string,
  address: string,
): Promise<Member> {
  const email = parseAddress(address);
  const member = (await listMembers(services, accountId)).find((each) => each.email === email);
  if (member) return member;
  throw new Refusal({
    status: 404,
    code: 'member_not_found',
    message: 'The account has no member with this address',
  });
}

/** Adds a member, or changes their role. */
export async function setMember(
  services: AccountServices,
  accountId: string,
  address: string,
  role: Role,
): Promise<Member> {
  const { members, audit, clock } = services;
  const email = parseAddress(address);
  const known = (await listMembers(services, accountId)).find((each) => each.email === email);
  if (known?.role === role) return known;
  let member: Member = { email, role, addedAt: clock() };
  await members.addPointer(accountId, email);
  await audit.record(accountId, known ? 'member_role_changed' : 'member_added', email, () =>
    members.change(accountId, (all) => {
      const present = all.find((each) => each.email === email);
      if (!present && all.length >= LIMITS.members)
        throw Refusal.badRequest(`An account can have ${LIMITS.members} members. Remove one first`);
      member = { ...member, ...present, role };
      return present ? all.map((each) => (each === present ? member : each)) : [...all, member];
    }),
  );
  return member;
}

export async function removeMember(
  services: AccountServices,
  accountId: string,
  address: string,
): Promise<Member> {
  const member = await readMember(services, accountId, address);
  await services.audit.record(accountId, 'member_removed', member.email, () =>
    services.members.change(accountId, (all) => all.filter(({ email }) => email !== member.email)),
  );
  return member;
}
