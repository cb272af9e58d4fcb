import { ABUSE } from '../../support/content-samples';
import { expectError, fieldsOf, scansUsedBy } from '../support/expectations';

const TEXT = { path: '/v1/text' };
const DETAILS = { path: '/v1/text?include=details' };
const LIMIT = 100 * 1024;
const NOTE = 'Thank you for the lovely evening. Please write to jo@example.com when you are back.';

export function textRules(api) {
  test("a text gets a verdict and a scan's text result, and counts as one scan", async () => {
    let answer;
    const used = await scansUsedBy(api, async () => {
      answer = await api.postJson({ text: NOTE }, TEXT);
    });
    expect([used, answer.status, fieldsOf(answer.body)]).toEqual([1, 200, ['text', 'verdict']]);
    expect(answer.body).toEqual({ verdict: 'clean', text: (await api.scan(NOTE)).text });
    expect([answer.headers.get('x-scan-id'), answer.headers.get('x-scangate-ignored')]).toEqual([null, null]);
  });

  test('details add findings, gaps and the language, which a scan has too', async () => {
    expect((await api.postJson({ text: NOTE }, DETAILS)).body).toMatchObject({
      findings: expect.arrayContaining([{ kind: 'pii', name: 'EMAIL', path: [], count: 1 }]),
      gaps: [],
      language: 'en',
    });
    expect((await api.scan(NOTE)).details.analyses.text.language).toBe('en');
  });

  test('abuse is toxic, and a policy decides without changing the verdict', async () => {
    const decide = async (text, policy) => (await api.postJson({ text, policy }, TEXT)).body;
    expect(await decide(ABUSE, 'default')).toMatchObject({ verdict: 'toxic', decision: { action: 'block' } });
    expect(await decide(ABUSE, { ignore: ['toxic'] })).toMatchObject({
      verdict: 'toxic',
      decision: { action: 'allow', reasons: [] },
    });
    expect((await decide(NOTE, { review: ['pii:EMAIL'], max_bytes: 10 })).decision).toEqual({
      action: 'block',
      reasons: [
        {
          condition: 'size',
          action: 'block',
          path: [],
          message: expect.stringContaining('limit of 10 bytes'),
        },
        {
          condition: 'pii:EMAIL',
          action: 'review',
          path: [],
          message: expect.stringMatching(/^The message contains/),
        },
      ],
    });
  });

  test('redact replaces every entity, not only the first 100', async () => {
    const lines = (address) =>
      Array.from({ length: 150 }, (_, index) => `😀 to ${address(index)},`).join('\n');
    const { body } = await api.postJson(
      { text: lines((index) => `jo${index}@example.com`), redact: true },
      TEXT,
    );
    expect(body.redacted).toBe(lines(() => '[EMAIL]'));
  });

  test.each([
    ['nothing', ''],
    ['white space', ' \n'],
    ['half an emoji and a NUL', '\ud83d\0'],
    ['100 KB of two-byte letters', 'é'.repeat(LIMIT / 2)],
    ['100 KB of brackets', '['.repeat(LIMIT)],
    ['100 KB that JSON has to escape', '\u0001'.repeat(LIMIT)],
  ])('%s is a text', async (_name, text) => {
    const { status, body } = await api.postJson({ text, redact: true }, TEXT);
    const wellFormed = text.replace('\ud83d', '\ufffd');
    expect([status, body.verdict, body.redacted === wellFormed]).toEqual([200, 'clean', true]);
  });

  test('unknown fields are named, and null stands for no policy and no redaction', async () => {
    const { body, headers } = await api.postJson(
      { text: 'Hi', policy: null, redact: null, subject: 'a' },
      TEXT,
    );
    expect([fieldsOf(body), headers.get('x-scangate-ignored')]).toEqual([['text', 'verdict'], 'subject']);
  });

  test('a refusal names its cause, and uses no quota', async () => {
    const policyOf = (policy) => ({ text: 'Hi', policy });
    const refusals = [
      [{ text: `${'é'.repeat(LIMIT / 2)}.` }, 413, /^Text too large: the limit is 100 KB/],
      [{ text: 'a'.repeat(10 * LIMIT) }, 413, /^Text too large/],
      [{}, 400, /^text is required/],
      [{ text: 42 }, 400, /must be a string$/],
      [{ text: 'Hi', redact: 'yes' }, 400, /^redact must be true or false/],
      ['["Hi"]', 400, /^Invalid JSON body$/],
      ['{"text": "Hi"', 400, /^Invalid JSON body$/],
      [policyOf('defualt'), 400, /^Unknown policy "defualt". Did you mean "default"/],
      [policyOf({ block: ['pii:EMIAL'] }), 400, /Did you mean "pii:EMAIL"/],
      [policyOf({ block: ['pii'], review: ['pii'] }), 400, /is in both block and review/],
    ];
    const used = await scansUsedBy(api, async () => {
      for (const [fields, status, message] of refusals)
        expectError(await api.postJson(fields, TEXT), status, expect.stringMatching(message));
      const post = (type, body) =>
        api.request(TEXT.path, { method: 'POST', headers: { 'content-type': type }, body });
      expectError(await post('text/plain', 'Hi'), 400, 'Content-Type must be application/json');
      const latin1 = Buffer.from('{"text": "Grüße"}', 'latin1');
      expectError(await post('application/json', latin1), 400, 'The JSON body must be UTF-8');
      expectError(await api.request(TEXT.path), 405, 'Method not allowed');
    });
    expect(used).toBe(0);
  });
}
