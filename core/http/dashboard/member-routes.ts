import { Hono } from 'hono';
import * as z from 'zod';
import { listMembers, memberJson, removeMember, setMember } from '../../accounts/manage-members';
import { Refusal } from '../../contract/errors';
import { ROLES } from '../../contract/members';
import { allowOnly } from '../error-responses';
import type { Admit } from './admit';

const memberSchema = z.object({ email: z.string(), role: z.enum(ROLES) });

export function memberRoutes(admit: Admit): Hono {
  return new Hono()
    .get('/members', async (c) => {
      const { services, account } = await admit(c, 'admin');
      return c.json((await listMembers(services, account.id)).map(memberJson));
    })
    .post(async (c) => {
      const { services, account } = await admit(c, 'admin');
      const { data } = memberSchema.safeParse(await c.req.json().catch(() => undefined));
      if (!data) throw Refusal.badRequest("The body must be a JSON object with the member's email and role");
      return c.json(memberJson(await setMember(services, account.id, data.email, data.role)));
    })
    .delete(async (c) => {
      const { services, account } = await admit(c, 'admin');
      await removeMember(services, account.id, c.req.query('email') ?? '');
      return c.json({});
    })
    .all(allowOnly('GET, POST, DELETE'));
}
