import type { AuditPage } from '../../contract/audit';
import type { Operation } from '../operation';
import { parseAuditQuery } from '../parse-scan-query';
import { cursorAt } from '../scan-cursor';

export const listAuditEvents: Operation = {
  method: 'GET',
  path: '/v1/audit',
  scope: 'audit',
  async handle(c, { audit }, account) {
    const { limit, below } = parseAuditQuery(new URL(c.req.url).searchParams, account.id);
    const { events, endedAt } = await audit.list(account.id, limit, below);
    return c.json({
      events,
      next_cursor: endedAt ? cursorAt(account.id, endedAt) : null,
    } satisfies AuditPage);
  },
};
