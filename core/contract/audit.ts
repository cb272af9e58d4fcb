import * as z from 'zod';
import { scanQuerySchema } from './scan-list';

export const AUDIT_ACTIONS = [
  'signed_in',
  'previewed',
  'downloaded_for_review',
  'review_allowed',
  'review_blocked',
  'review_removed',
  'overridden',
  'override_removed',
  'scan_erased',
  'subject_erased',
  'key_created',
  'key_revoked',
  'member_added',
  'member_role_changed',
  'member_removed',
  'secret_rotated',
  'plan_changed',
  'account_disabled',
  'account_enabled',
] as const;

export const auditQuerySchema = scanQuerySchema.pick({ limit: true, cursor: true });

export const auditEventSchema = z.strictObject({
  at: z.iso.datetime(),
  actor: z
    .string()
    .describe("A member's address, a key's id, `operator`, or `administrator` for a link without a member."),
  action: z.enum(AUDIT_ACTIONS),
  target: z.string().describe("The id of a scan, a key or the account, or a member's address."),
  unconfirmed: z.literal(true).optional().describe('The service failed midway, so it may not have happened.'),
});

export const auditPageSchema = z.strictObject({
  events: z.array(auditEventSchema).describe('Newest first.'),
  next_cursor: z.string().nullable().describe('Null only at the end.'),
});

export type AuditAction = (typeof AUDIT_ACTIONS)[number];
export type AuditEvent = z.infer<typeof auditEventSchema>;
export type AuditPage = z.infer<typeof auditPageSchema>;
