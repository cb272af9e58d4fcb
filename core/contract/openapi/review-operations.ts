import { errors, INCLUDE, json, refusal, SCAN_HEADERS, SCAN_ID, scoped } from './responses';
import { schemaRef } from './schemas';

const ID = { name: 'id', in: 'path', required: true, schema: SCAN_ID };
const SCAN = { description: 'The scan.', headers: SCAN_HEADERS, content: json(schemaRef('Scan')) };

export const REVIEW = {
  post: {
    operationId: 'reviewScan',
    summary: 'Allow or block one scan',
    description:
      'It sets `decision.action`, and changes no verdict. An `allow` covers the present reasons, and no later one.',
    parameters: [ID, INCLUDE],
    requestBody: { required: true, content: json(schemaRef('ReviewRequest')) },
    ...scoped('review', {
      200: SCAN,
      400: refusal('A message that names the field, and the cause.'),
      409: refusal(
        'It has not ended, has no policy or is already reviewed; or `allow` is asked for malware, or for a file that was never read.',
      ),
      ...errors('scanNotFound'),
    }),
  },
  delete: {
    operationId: 'undoReview',
    summary: "Undo a scan's review",
    parameters: [ID, INCLUDE],
    ...scoped('review', { 200: SCAN, 409: refusal('It has no review.'), ...errors('scanNotFound') }),
  },
};

export const GET_PREVIEW = {
  operationId: 'getPreview',
  summary: 'See what a scan is held for',
  description: 'A scanner draws pictures and reads text for it. The request is audited.',
  parameters: [ID],
  ...scoped('review', {
    200: { description: 'The preview.', content: json(schemaRef('Preview')) },
    409: refusal('The scan has not ended, or has a malware finding.'),
    410: refusal('The file is no longer kept.'),
    502: refusal('It could not be made this time.'),
    ...errors('scanNotFound'),
  }),
};
