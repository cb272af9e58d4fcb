// Who did what in an account. An event is written before its change, so that no crash leaves a change unrecorded.

import { monotonicFactory } from 'ulid';
import * as z from 'zod';
import { expiryAttribute } from '../aws/records';
import type { Table } from '../aws/table';
import { logger } from '../aws/telemetry';
import { AUDIT_ACTIONS, type AuditAction, type AuditEvent } from '../contract/audit';
import { Refusal } from '../contract/errors';
import { type Clock, isoTime, MINUTE_MS } from '../time';
import { KEY_PREFIXES } from '../wiring/table-layout';

export const OPERATOR = 'operator';

const eventSchema = z.object({
  sk: z.string(),
  at: z.int(),
  actor: z.string(),
  action: z.enum(AUDIT_ACTIONS),
  target: z.string(),
  outcome: z.enum(['begun', 'done', 'refused']),
});

const newId = monotonicFactory();

export class AuditLog {
  constructor(
    private readonly table: Table,
    private readonly clock: Clock = Date.now,
    private readonly actor = OPERATOR,
  ) {}

  as(actor: string): AuditLog {
    return new AuditLog(this.table, this.clock, actor);
  }

  /** For what changes nothing itself, and is handed out only afterwards. */
  note(accountId: string, action: AuditAction, target: string): Promise<void> {
    return this.table.put({ ...this.eventOf(accountId, action, target), outcome: 'done' });
  }

  /** `change` may throw a `Refusal` only if it has changed nothing. */
  async record<Result>(
    accountId: string,
    action: AuditAction,
    target: string,
    change: () => Promise<Result>,
  ): Promise<Result> {
    const event = this.eventOf(accountId, action, target);
    const settle = (outcome: object) =>
      this.table
        .put({ ...event, ...outcome })
        .catch((error: unknown) => logger.warn('An audit event stays unconfirmed', { accountId, error }));
    await this.table.put({ ...event, outcome: 'begun' });
    const result = await change().catch(async (error: unknown) => {
      if (error instanceof Refusal) await settle({ outcome: 'refused', ...expiryAttribute(event.at) });
      throw error;
    });
    await settle({ outcome: 'done' });
    return result;
  }

  /** Newest first. `endedAt` is the id to go on below. */
  async list(
    accountId: string,
    limit: number,
    below = '~',
  ): Promise<{ events: AuditEvent[]; endedAt?: string }> {
    const events: AuditEvent[] = [];
    let [endedAt, read] = [below, 0];
    for await (const item of this.table.between(
      KEY_PREFIXES.audit + accountId,
      { from: '0', to: below },
      limit + 2,
    )) {
      const { sk, at, outcome, ...rest } = eventSchema.parse(item);
      if (sk === below) continue;
      if (events.length === limit || read++ === 10 * limit) return { events, endedAt };
      endedAt = sk;
      // A request that is still running may yet be refused.
      if (outcome === 'done') events.push({ at: isoTime(at), ...rest });
      else if (outcome === 'begun' && at < this.clock() - MINUTE_MS)
        events.push({ at: isoTime(at), ...rest, unconfirmed: true });
    }
    return { events };
  }

  private eventOf(accountId: string, action: AuditAction, target: string) {
    const at = this.clock();
    return {
      pk: KEY_PREFIXES.audit + accountId,
      sk: `evt_${newId(at)}`,
      at,
      actor: this.actor,
      action,
      target,
    };
  }
}

export interface AuditServices {
  audit: AuditLog;
}
