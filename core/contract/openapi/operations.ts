import { ERRORS } from '../errors';
import { LIMITS } from '../limits';
import { ERASE_SCAN, GET_FILE, LIST_AUDIT_EVENTS, SCANS } from './record-operations';
import {
  errors,
  INCLUDE,
  json,
  SCAN_HEADERS,
  SCAN_ID,
  STRING,
  SUBMISSION_HEADERS,
  scoped,
} from './responses';
import { GET_PREVIEW, REVIEW } from './review-operations';
import { type SchemaName, schemaRef } from './schemas';
import { CHECK_TEXT } from './text-operation';

const SUBMISSION_ERRORS = (Object.keys(ERRORS) as (keyof typeof ERRORS)[]).filter((name) =>
  [400, 409, 410, 413, 422, 429].includes(ERRORS[name].status),
);

const IDEMPOTENCY_KEY = {
  name: 'Idempotency-Key',
  in: 'header',
  description:
    'For 24 hours, a repeat with the same file and fields returns the same scan and uses no quota.',
  schema: { ...STRING, minLength: 1, maxLength: LIMITS.idempotencyKeyCharacters },
};

function submission(answer: SchemaName, ...moreErrors: (keyof typeof ERRORS)[]) {
  return {
    parameters: [INCLUDE, IDEMPOTENCY_KEY],
    requestBody: {
      content: {
        'multipart/form-data': { schema: schemaRef('ScanForm') },
        ...json(schemaRef('ScanRequest')),
      },
    },
    ...scoped('scan', {
      200: {
        description: 'Accepted, and counted against the quota.',
        headers: SUBMISSION_HEADERS,
        // A generated client takes the first that fits, and a receipt would fit and lose the `upload_url`.
        content: json({ anyOf: [schemaRef('PresignedScan'), schemaRef(answer)] }),
      },
      ...errors(...SUBMISSION_ERRORS, ...moreErrors),
    }),
  };
}

export const PATHS = {
  '/v1/scan': {
    post: {
      operationId: 'createScan',
      summary: 'Scan a file or a URL, or start a presigned upload',
      description: `A direct upload or a URL is awaited for ${LIMITS.waitSeconds} seconds; then the status is \`scanning\`.`,
      ...submission('Scan', 'engineUnavailable'),
    },
  },
  '/v1/scan/async': {
    post: { operationId: 'createScanAsync', summary: 'Submit without waiting', ...submission('ScanReceipt') },
  },
  '/v1/scan/{id}': {
    get: {
      operationId: 'getScan',
      summary: 'Read a scan',
      parameters: [{ name: 'id', in: 'path', required: true, schema: SCAN_ID }, INCLUDE],
      ...scoped('scan', {
        200: { description: 'The scan.', headers: SCAN_HEADERS, content: json(schemaRef('Scan')) },
        ...errors('scanNotFound'),
      }),
    },
    delete: ERASE_SCAN,
  },
  '/v1/scan/{id}/files/{name}': { get: GET_FILE },
  '/v1/scan/{id}/review': REVIEW,
  '/v1/scan/{id}/preview': { get: GET_PREVIEW },
  '/v1/scans': SCANS,
  '/v1/audit': { get: LIST_AUDIT_EVENTS },
  '/v1/text': { post: CHECK_TEXT },
  '/v1/usage': {
    get: {
      operationId: 'getUsage',
      summary: 'Read the plan and its use',
      description: 'Any key may ask, whatever its scopes.',
      responses: { 200: { description: 'The usage.', content: json(schemaRef('Usage')) }, ...errors() },
    },
  },
};

const SIGNATURE_HEADERS = Object.entries({
  'webhook-id': 'The same on every retry, and different for each event: deduplicate by it.',
  'webhook-timestamp': 'When this attempt was signed, in Unix seconds.',
  'webhook-signature': "Standard Webhooks signatures, made with the account's secret.",
}).map(([name, description]) => ({ name, in: 'header', required: true, description, schema: STRING }));

const webhook = (operationId: string, summary: string, event: SchemaName) => ({
  post: {
    operationId,
    summary,
    security: [],
    parameters: SIGNATURE_HEADERS,
    requestBody: { required: true, content: json(schemaRef(event)) },
    responses: {
      '2XX': { description: 'Delivered.' },
      '4XX': {
        description: `Like any other answer or silence: tried ${LIMITS.webhookAttempts} times in all.`,
      },
    },
  },
});

export const WEBHOOKS = {
  'scan.complete': webhook('scanComplete', 'A scan has ended, with any verdict', 'ScanCompleteEvent'),
  'scan.verdict_updated': webhook(
    'scanVerdictUpdated',
    'New definitions, an operator or a reviewer changed a verdict or a decision',
    'VerdictUpdatedEvent',
  ),
};
