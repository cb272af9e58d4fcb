import * as z from 'zod';

export const oidcSchema = z.strictObject({
  issuer: z
    .url()
    .regex(/^(https:\/\/[^\s@?#]+|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?(\/[^\s?#]*)?)$/)
    // With this ending, the library would not check that the provider is the issuer.
    .transform((url) => url.replace(/\/\.well-known\/openid-configuration\/?$/, '')),
  clientId: z.string().trim().min(1),
  clientSecretName: z
    .string()
    .regex(/^[\w/+=.@-]+$/)
    .optional(),
});

export type OidcSettings = z.infer<typeof oidcSchema>;
