// What the operations of the OpenAPI document have in common.
import { ERROR_CODES, ERRORS } from '../errors';
import { HEADERS } from '../headers';
import { LIMITS } from '../limits';
import { FAILURE_REASONS, type KeyScope, SCAN_ID_PATTERN } from '../vocabulary';
import { schemaRef } from './schemas';

export const STRING = { type: 'string' };
export const SCAN_ID = { ...STRING, pattern: SCAN_ID_PATTERN.source };

export const json = (schema: object) => ({ 'application/json': { schema } });

export const SCAN_HEADERS = {
  [HEADERS.scanId]: { description: 'The scan that this answer is about.', required: true, schema: SCAN_ID },
  [HEADERS.scanReason]: { description: 'Why the scan failed.', schema: { ...STRING, enum: FAILURE_REASONS } },
  [HEADERS.warning]: { description: 'The service has no official malware definitions.', schema: STRING },
};

export const IGNORED_HEADER = {
  [HEADERS.ignored]: {
    description: 'The request fields that were ignored: percent-encoded names, with commas between them.',
    schema: { ...STRING, maxLength: LIMITS.ignoredHeaderBytes },
  },
};

export const SUBMISSION_HEADERS = { ...SCAN_HEADERS, ...IGNORED_HEADER };

export const ERROR_HEADER = {
  [HEADERS.error]: {
    description: 'A code for programs.',
    required: true,
    schema: { ...STRING, enum: ERROR_CODES },
  },
};

const RETRY_HEADERS = {
  'retry-after': {
    description: 'Seconds to wait.',
    required: true,
    schema: { ...STRING, pattern: '^\\d+$' },
  },
};

/** One response for each status, which lists that status's messages. */
export function errors(...names: (keyof typeof ERRORS)[]) {
  const all = [...names, 'invalidApiKey', 'internal', 'busy'] as const;
  const statuses = new Set(all.map((name) => ERRORS[name].status));
  return Object.fromEntries(
    [...statuses].map((status) => {
      const messages = all.flatMap((name) =>
        ERRORS[name].status === status ? `\`${ERRORS[name].message}\`` : [],
      );
      if (status === 400)
        messages.push(
          'or a message that names `url`, `webhook_url`, `policy`, `outputs` or `subject`, and the cause',
        );
      const headers =
        status === 502 ? SUBMISSION_HEADERS : [409, 503].includes(status) ? RETRY_HEADERS : undefined;
      return [
        status,
        {
          description: messages.join(', '),
          headers: { ...ERROR_HEADER, ...headers },
          content: json(schemaRef('Error')),
        },
      ];
    }),
  );
}

/** An operation's `security` and `responses`, when its key needs a scope. */
export const scoped = (scope: KeyScope, responses: object) => ({
  security: [{ apiKey: [scope] }],
  responses: {
    ...responses,
    403: refusal(`The key lacks the scope \`${scope}\`. The message says how to get one that has it.`),
  },
});

export const refusal = (description: string) => ({
  description,
  headers: ERROR_HEADER,
  content: json(schemaRef('Error')),
});

export const INCLUDE = {
  name: 'include',
  in: 'query',
  description: "Adds `details`; on a submission, to that scan's webhooks too.",
  schema: { ...STRING, enum: ['details'] },
};
