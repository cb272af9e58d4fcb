import * as z from 'zod';
import { auditQuerySchema } from '../audit';
import { LIMITS } from '../limits';
import { scanQuerySchema } from '../scan-list';
import { FILE_NAMES } from '../vocabulary';
import { errors, json, refusal, SCAN_HEADERS, SCAN_ID, STRING, scoped } from './responses';
import { schemaRef } from './schemas';

function queryParameter(name: keyof typeof scanQuerySchema.shape) {
  const { $schema, description, ...schema } = z.toJSONSchema(scanQuerySchema.shape[name]);
  return { name, in: 'query', description, schema };
}

const BAD_QUERY = refusal('A message that names the parameter, and the cause.');

export const ERASE_SCAN = {
  operationId: 'eraseScan',
  summary: 'Erase a scan, whatever its status',
  description:
    'Its record, names, metadata, pending webhooks and kept file go for good. Usage stays counted.',
  parameters: [{ name: 'id', in: 'path', required: true, schema: SCAN_ID }],
  ...scoped('erase', { 204: { description: 'Erased.' }, ...errors('scanNotFound') }),
};

export const SCANS = {
  get: {
    operationId: 'listScans',
    summary: 'List scans, newest first',
    description: 'A scan has to meet every filter. Follow `next_cursor` until it is null.',
    parameters: scanQuerySchema.keyof().options.map(queryParameter),
    ...scoped('list', {
      200: { description: 'One page.', content: json(schemaRef('ScanList')) },
      400: BAD_QUERY,
      ...errors(),
    }),
  },
  delete: {
    operationId: 'eraseSubject',
    summary: 'Erase every scan of a subject',
    description: 'It covers the scans that have been submitted so far.',
    parameters: [{ ...queryParameter('subject'), required: true }],
    ...scoped('erase', {
      202: {
        description: 'They are erased within five minutes.',
        content: json(schemaRef('ErasureReceipt')),
      },
      400: BAD_QUERY,
      ...errors(),
    }),
  },
};

export const GET_FILE = {
  operationId: 'getFile',
  summary: 'Get an address to download the file, its safe copy or its text',
  description: `The address lasts ${LIMITS.downloadUrlSeconds / 60} minutes. A browser saves the file, and never shows it.`,
  parameters: [
    { name: 'id', in: 'path', required: true, schema: SCAN_ID },
    { name: 'name', in: 'path', required: true, schema: { ...STRING, enum: FILE_NAMES } },
  ],
  ...scoped('download', {
    200: { description: 'The address.', headers: SCAN_HEADERS, content: json(schemaRef('Download')) },
    404: refusal(
      'There is no such scan, or the file was not asked for, was refused, or is a guarded object.',
    ),
    409: refusal('The scan has not ended, or its result does not allow this file.'),
    410: refusal('The file is no longer kept.'),
    ...errors(),
  }),
};

export const LIST_AUDIT_EVENTS = {
  operationId: 'listAuditEvents',
  summary: 'List who did what, newest first',
  parameters: auditQuerySchema.keyof().options.map(queryParameter),
  ...scoped('audit', {
    200: { description: 'One page.', content: json(schemaRef('AuditPage')) },
    400: BAD_QUERY,
    ...errors(),
  }),
};
