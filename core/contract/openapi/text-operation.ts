import { ERRORS, TEXT_ERRORS } from '../errors';
import { errors, IGNORED_HEADER, json, refusal, STRING, scoped } from './responses';
import { schemaRef } from './schemas';

const messages = (status: number): string =>
  [ERRORS.invalidJson, ERRORS.engineUnavailable, ...Object.values(TEXT_ERRORS)]
    .flatMap((error) => (error.status === status ? `\`${error.message}\`` : []))
    .join(', ');

export const CHECK_TEXT = {
  operationId: 'checkText',
  summary: 'Check a short text, such as a chat message',
  description: 'It is answered at once, and counts as one scan. Nothing of the text is stored or logged.',
  parameters: [
    {
      name: 'include',
      in: 'query',
      description: 'Adds `findings`, `gaps`, `language`, `engine`, `model` and `notes`.',
      schema: { ...STRING, enum: ['details'] },
    },
  ],
  requestBody: { required: true, content: json(schemaRef('TextRequest')) },
  ...scoped('scan', {
    200: {
      description: 'Checked, and counted against the quota.',
      headers: IGNORED_HEADER,
      content: json(schemaRef('TextCheck')),
    },
    400: refusal(`${messages(400)}, or a message that names \`policy\`, and the cause`),
    413: refusal(messages(413)),
    502: refusal(messages(502)),
    ...errors('quotaExceeded'),
  }),
};
