import { parseTextRequest } from '../../../core/http/parse-text-request';
import { contentSettingsSchema } from '../../../core/wiring/content-settings';
import { checkText } from '../../../inspect/text';

test('half a character counts as one in the offsets', async () => {
  const request = new Request('http://localhost/v1/text', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ text: '\ude42\ude42 🙂 jo@example.com' }),
  });
  const { text } = await parseTextRequest(request, {});
  const settings = contentSettingsSchema.shape.text.parse({ engine: 'builtin', budgetCharacters: 0 });
  expect(await checkText(text, { settings, redact: true })).toMatchObject({
    analysis: { pii: { entities: [{ type: 'EMAIL', beginOffset: 5, endOffset: 19 }] } },
    redacted: '\ufffd\ufffd 🙂 [EMAIL]',
  });
});
