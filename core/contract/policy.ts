import * as z from 'zod';
import { ACTIONS, type Action, type Condition, SIGNATURE_CONDITION } from './conditions';
import { conditionSchema, customConditionSchema, pathSchema } from './findings';
import { LIMITS } from './limits';
import { reviewSchema } from './review';

export type { Action, Condition };

/** What to do about what a scan finds. With nothing said, `malware`, `nsfw`, `toxic` and `failed` block. */
export interface Policy {
  /** Short names (`pdf`), media types or patterns (`image/*`, which leaves out SVG). Any other type blocks. */
  readonly allow_types?: readonly string[];
  /** A larger file blocks. */
  readonly max_bytes?: number;
  readonly block?: readonly Condition[];
  readonly review?: readonly Condition[];
  readonly ignore?: readonly Condition[];
}

export const DEFAULT_POLICY_NAME = 'default';
export const POLICY_NAME_PATTERN = /^[A-Za-z0-9][\w.-]{0,63}$/;

export const actionSchema = z.enum(ACTIONS);

const conditionsSchema = z.array(
  z.union([conditionSchema, customConditionSchema, z.string().regex(SIGNATURE_CONDITION)]),
);

export const policySchema = z.strictObject({
  allow_types: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('Short names, media types and patterns such as `image/*`, which leaves out SVG.'),
  max_bytes: z.int().min(1).optional().describe('A larger file blocks.'),
  block: conditionsSchema.optional(),
  review: conditionsSchema.optional(),
  ignore: conditionsSchema.optional(),
} satisfies Record<keyof Policy, z.ZodType>);

const storedConditionsSchema = z.array(z.custom<Condition>((entry) => typeof entry === 'string')).optional();

/** It was checked when it was accepted, and has to keep opening whatever words a later release has. */
export const storedPolicySchema: z.ZodType<Policy> = z.object({
  ...policySchema.shape,
  block: storedConditionsSchema,
  review: storedConditionsSchema,
  ignore: storedConditionsSchema,
});

/** Open, because ClamAV names the signatures and Comprehend may add types of personal data. */
const reasonConditionSchema: z.ZodType<Condition | 'type' | 'size' | (string & {})> = z.string();

export const reasonSchema = z.strictObject({
  condition: reasonConditionSchema.describe('What was found, as `kind:name`; or `type` or `size`.'),
  action: actionSchema.exclude(['allow']),
  path: pathSchema,
  message: z.string().describe("A sentence for the uploader. It holds the uploader's names: escape it."),
});

export const decisionSchema = z.strictObject({
  action: actionSchema,
  reasons: z
    .array(reasonSchema)
    .describe(
      `Those that block come first. At most ${LIMITS.listEntries}, and none for \`allow\` unless it was reviewed.`,
    ),
  review: reviewSchema.optional(),
});

export type DecisionReason = z.infer<typeof reasonSchema>;
export type Decision = z.infer<typeof decisionSchema>;
