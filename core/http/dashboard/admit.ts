import type { Context } from 'hono';
import type { SessionCaller } from '../../accounts/sign-in';
import type { SignInServices } from '../../accounts/sign-in-store';
import { missingRole, Refusal } from '../../contract/errors';
import { ROLES, type Role } from '../../contract/members';
import type { RouteServices } from '../route-services';
import { signedInCaller } from './session-routes';

export type DashboardServices = RouteServices & SignInServices;

/** Refuses a session below this role. What is done with these `services` is audited under its name. */
export type Admit = (c: Context, least: Role) => Promise<SessionCaller & { services: DashboardServices }>;

export const admitting =
  (services: DashboardServices): Admit =>
  async (c, least) => {
    const caller = await signedInCaller(services, c);
    if (ROLES.indexOf(caller.role) < ROLES.indexOf(least)) throw new Refusal(missingRole(caller.role));
    return { ...caller, services: { ...services, audit: services.audit.as(caller.actor) } };
  };
