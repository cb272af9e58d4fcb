import { Refusal, TEXT_ERRORS } from '../../contract/errors';
import { HEADERS } from '../../contract/headers';
import { textCheck } from '../../text-checks/answer';
import { analyseAndCount } from '../../text-checks/check-text';
import type { TextFunction } from '../../text-model/function-client';
import { deadlinesOf } from '../deadlines';
import { ignoredHeader } from '../ignored-fields';
import type { Operation } from '../operation';
import { wantsDetails } from '../parse-submission';
import { parseTextRequest } from '../parse-text-request';

/** A service whose text analysis is off has no text function. */
export const checkText = (textFunction: TextFunction | undefined): Operation => ({
  method: 'POST',
  path: '/v1/text',
  scope: 'scan',
  async handle(c, services, account) {
    if (!textFunction) throw new Refusal(TEXT_ERRORS.textEngineOff);
    const deadlines = deadlinesOf(c.env, services.clock());
    const { ignoredFields, ...request } = await parseTextRequest(c.req.raw, services);
    c.header(HEADERS.ignored, ignoredHeader(ignoredFields));
    const { analysis, redacted } = await analyseAndCount(
      { ...services, textFunction },
      account,
      request,
      deadlines,
    );
    const facts = { policy: request.policy, sizeBytes: Buffer.byteLength(request.text) };
    return c.json({ ...textCheck(analysis, facts, wantsDetails(c.req.raw)), redacted });
  },
});
