import type { Context } from 'hono';
import type { Account } from '../accounts/account';
import type { Caller } from '../accounts/keys';
import type { KeyScope } from '../contract/vocabulary';
import type { RestBindings } from './rest-handler';
import type { RouteServices } from './route-services';

export type RequestContext = Context<{ Bindings: RestBindings }>;

/** One method on one path. Its file is named after its `operationId` in the OpenAPI document. */
export interface Operation {
  method: 'GET' | 'POST' | 'DELETE';
  path: string;
  /** What the caller's key needs, or null where any key will do. */
  scope: KeyScope | null;
  /** Every role may call it, whatever its scopes. */
  isForViewers?: boolean;
  /** `account` is the caller's, already authenticated. */
  handle(c: RequestContext, services: RouteServices, account: Account, caller: Caller): Promise<Response>;
}
