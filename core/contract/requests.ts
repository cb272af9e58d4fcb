import * as z from 'zod';
import { redactionSchema } from './findings';
import { LIMITS } from './limits';
import { outputNameSchema } from './outputs';
import { policySchema } from './policy';
import { SCAN_TYPES } from './vocabulary';

const addressSchema = z.url().max(LIMITS.urlCharacters);
const WEBHOOK_URL = 'A public HTTPS address that the result is also POSTed to.';
const SELECTION = '`virus` selects malware detection; `nsfw` selects image and text analysis. Default: both.';
const METADATA = `Comes back as sent. At most ${LIMITS.metadataBytes} bytes as compact UTF-8 JSON.`;
const FILENAME = `Shown as \`details.filename\`, and shortened past ${LIMITS.filenameCharacters} characters.`;
const POLICY = 'The scan then ends with a `decision`.';

const OUTPUTS = 'What to hand back beside the result. They need `virus` among the scan types.';
const REDACT = 'What to replace by `[TYPE]` in the output `text`.';
const subjectSchema = z.string().max(LIMITS.subjectCharacters);
const SUBJECT = 'Your own id for the person who sent the file. Shown as `details.subject`.';

/** The JSON body of a submission: with `url` the service downloads, without it the caller uploads. */
export const scanRequestSchema = z.object({
  url: addressSchema
    .nullish()
    .describe('A public HTTPS address to download. Without it, you get `upload_url`.'),
  webhook_url: addressSchema.nullish().describe(WEBHOOK_URL),
  scan_types: z.array(z.enum(SCAN_TYPES)).min(1).optional().describe(SELECTION),
  metadata: z.record(z.string(), z.unknown()).optional().describe(METADATA),
  filename: z.string().nullish().describe(`${FILENAME} Default: the last segment of \`url\`.`),
  policy: z
    .union([policySchema, z.string(), z.null()])
    .optional()
    .describe(`A policy, as an object or as JSON text, or the name of one that the service has. ${POLICY}`),
  outputs: z.array(outputNameSchema).nullish().describe(OUTPUTS),
  redact: redactionSchema.nullish().describe(REDACT),
  subject: subjectSchema.nullish().describe(SUBJECT),
});

const jsonText = (description: string) =>
  z.string().optional().meta({ description, contentMediaType: 'application/json' });

export const scanFormSchema = z.object({
  file: z.file().describe(`At most ${LIMITS.directUploadBytes} bytes, in a part that has a filename.`),
  webhook_url: addressSchema.optional().describe(WEBHOOK_URL),
  scan_types: jsonText(`A JSON array. ${SELECTION}`),
  metadata: jsonText(`A JSON object. ${METADATA}`),
  filename: z.string().optional().describe(`${FILENAME} Default: the name of the \`file\` part.`),
  policy: z.string().optional().describe(`A Policy as JSON text, or the name of one. ${POLICY}`),
  outputs: jsonText(`A JSON array. ${OUTPUTS}`),
  redact: jsonText(`\`true\`, or a JSON array of conditions. ${REDACT}`),
  subject: subjectSchema.optional().describe(SUBJECT),
});

export type ScanRequest = z.infer<typeof scanRequestSchema>;
