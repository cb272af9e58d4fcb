import { Token } from 'aws-cdk-lib';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import * as z from 'zod';
import { Refusal } from '../../core/contract/errors';
import { LIMITS } from '../../core/contract/limits';
import { DEFAULT_POLICY_NAME, type Policy } from '../../core/contract/policy';
import { SCAN_TYPES } from '../../core/contract/vocabulary';
import { refuseUnfindable } from '../../core/policy/findable-conditions';
import { checkingPolicy, parsePolicy } from '../../core/policy/parse';
import { PropsError } from '../props-error';
import { contentSettings, type Settings } from '../settings';
import type { GuardOptions } from './props';

const flag = z.boolean().default(false).describe('true or false');
const orToken = (schema: z.ZodType<string>) => z.union([schema, z.string().refine(Token.isUnresolved)]);

/** A prefix goes into IAM's patterns, where `*`, `?` and `${` are not themselves. */
const prefixSchema = z.string().regex(/^(?!\/|s3:\/\/)(?!.*\$\{)[^*?]*$/s);

/** Loopback is for the local run. A deployed function refuses it when it delivers. */
const WEBHOOK_ADDRESS = /^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost)[:/])/;

/** Each description ends the sentence "Set it to …". */
const optionsSchema = z.strictObject({
  prefixes: z
    .array(prefixSchema)
    .min(1)
    .default([''])
    .transform((all) =>
      [...new Set(all)].filter(
        (prefix) => !all.some((other) => other !== prefix && prefix.startsWith(other)),
      ),
    )
    .describe('a list of the starts of keys, with no wildcard or leading slash, such as ["uploads/"]'),
  policy: z
    .union([z.string(), z.looseObject({})])
    .default(DEFAULT_POLICY_NAME)
    .describe('a policy, or a name from the prop policies'),
  scanTypes: z
    .array(z.enum(SCAN_TYPES))
    .transform((types) => SCAN_TYPES.filter((type) => types.includes(type)))
    .refine((types) => types.includes('virus'))
    .default(['virus'])
    .describe('["virus"], or ["virus", "nsfw"] to analyse images and text too'),
  blockReads: flag,
  guardDutyCompatible: flag,
  webhookUrl: orToken(z.url().max(LIMITS.urlCharacters).regex(WEBHOOK_ADDRESS))
    .optional()
    .describe('a public address that starts with https://'),
  promote: z
    .strictObject({
      bucket: z.union([
        orToken(z.string().regex(/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/)),
        z.custom<IBucket>((bucket) => typeof (bucket as IBucket | undefined)?.bucketArn === 'string'),
      ]),
      prefix: prefixSchema.default(''),
      safeCopy: flag,
    })
    .optional()
    .describe(
      '{bucket, prefix?, safeCopy?}, with a bucket or its name, and a prefix with no wildcard or leading slash',
    ),
  kmsKeyArns: z
    .array(orToken(z.string().regex(/^arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key\/[\w-]+$/)))
    .default([])
    .describe('a list of the ARNs of keys, not of aliases: ["arn:aws:kms:REGION:ACCOUNT:key/ID"]'),
} satisfies Record<keyof GuardOptions, z.ZodType>);

export type GuardSettings = Omit<z.output<typeof optionsSchema>, 'policy'> & {
  /** Undefined for a policy that was given as an object. */
  policyName: string | undefined;
  policy: Policy;
};

function explain(issue: z.core.$ZodIssue | undefined, options: GuardOptions): string {
  const known = Object.keys(optionsSchema.shape).join(', ');
  if (issue?.code === 'unrecognized_keys')
    return `there is no option "${issue.keys[0]}". The options are ${known}.`;
  const name = issue?.path[0] as keyof GuardOptions | undefined;
  if (!name) return `the options must be an object with any of ${known}.`;
  // A construct has no JSON.
  const given = JSON.stringify(options[name], (_key, value) => value?.bucketName ?? value);
  return `${name} cannot be ${given}. Set it to ${optionsSchema.shape[name].description}.`;
}

function namedPolicy(name: string, { policies }: Settings): unknown {
  const named: Record<string, unknown> = { [DEFAULT_POLICY_NAME]: {}, ...policies };
  if (Object.hasOwn(named, name)) return named[name];
  throw Refusal.badRequest(`the service has no such policy. It has ${Object.keys(named).join(', ')}.`);
}

/** Throws the end of a sentence that starts "Cannot guard the bucket:". */
export function resolveOptions(options: GuardOptions, service: Settings): GuardSettings {
  const { data, error } = optionsSchema.safeParse(options);
  if (!data) throw new PropsError(explain(error.issues[0], options));
  const policyName = typeof data.policy === 'string' ? data.policy : undefined;
  const policy = checkingPolicy(policyName, () => {
    const parsed = parsePolicy(policyName === undefined ? data.policy : namedPolicy(policyName, service));
    refuseUnfindable(parsed, data.scanTypes, contentSettings(service));
    return parsed;
  });
  return { ...data, policyName, policy };
}
