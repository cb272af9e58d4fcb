import fc from 'fast-check';
import { Refusal } from '../../../core/contract/errors';
import { parseSubmission } from '../../../core/http/parse-submission';
import { SEEDED } from '../../support/records';

const MULTIPART = 'multipart/form-data; boundary=edge';
const parse = (contentType, body) =>
  parseSubmission(
    new Request('https://api.example/v1/scan', {
      method: 'POST',
      headers: { 'content-type': contentType },
      body,
    }),
    { addressPolicy: { allowPrivate: false } },
  );

const part = (disposition, content) =>
  Buffer.concat([
    Buffer.from(`--edge\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n`),
    Buffer.from(content),
    Buffer.from('\r\n'),
  ]);
const form = (...parts) => Buffer.concat([...parts, Buffer.from('--edge--\r\n')]);
const FILE = part('name="file"; filename="a"', 'content');

test("a file's bytes come through unchanged, whatever they and its name are", async () => {
  const tails = fc.constantFrom('', '\r\n', '\r\n--', '\r\n--edg');
  const names = fc.constantFrom('a + b ü.pdf', '../../x', 'C:\\\\a.txt', '..', '%00');
  await fc.assert(
    fc.asyncProperty(fc.uint8Array(), tails, names, async (start, tail, name) => {
      const bytes = Buffer.concat([start, Buffer.from(tail)]);
      expect(
        (await parse(MULTIPART, form(part(`name="file"; filename="${name}"`, bytes)))).file.bytes,
      ).toEqual(bytes);
    }),
    SEEDED,
  );
});

test('a file in a transfer encoding is refused, and one that is labelled as unchanged is taken', async () => {
  const send = (encoding) =>
    parse(
      MULTIPART,
      form(part(`name="file"; filename="a"\r\nContent-Transfer-Encoding: ${encoding}`, 'aGk=')),
    );
  for (const encoding of ['base64', 'Quoted-Printable'])
    await expect(send(encoding)).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining('Content-Transfer-Encoding'),
    });
  for (const encoding of ['BINARY', '8bit']) expect(String((await send(encoding)).file.bytes)).toBe('aGk=');
});

test('a form that is cut short anywhere is refused, never scanned in part', async () => {
  const whole = form(part('name="metadata"', '{}'), FILE);
  for (let length = 0; length < whole.length - 2; length++) {
    await expect(parse(MULTIPART, whole.subarray(0, length))).rejects.toMatchObject({ status: 400 });
  }
});

test('a damaged body is accepted or refused, and never an internal error', async () => {
  const samples = [
    [MULTIPART, form(part('name="scan_types"', '["virus"]'), FILE, part('name="metadata"', '{"a":1}'))],
    [
      'application/json',
      Buffer.from('{"url":"https://a.example/x","scan_types":["nsfw"],"metadata":{"a":[1]}}'),
    ],
  ];
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...samples),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }),
      async ([type, sample], edits) => {
        const body = Buffer.from(sample);
        for (const [at, byte] of edits) body[at % body.length] = byte;
        const outcome = await parse(type, body).catch((error) => error);
        expect(outcome instanceof Refusal || Array.isArray(outcome.scanTypes)).toBe(true);
      },
    ),
    SEEDED,
  );
});

test.each([
  ['a JSON body', 'application/json; charset=utf-8', '\ufeff{\r\n  "metadata": {"a": "ü"}\r\n}\r\n'],
  ['a field', MULTIPART, form(FILE, part('name="metadata"', '\ufeff{"a": "ü"}\r\n'))],
  [
    'a field sent as a file',
    MULTIPART,
    form(FILE, part('name="metadata"; filename="blob"', '\ufeff{"a": "ü"}\r\n')),
  ],
])('%s saved with a BOM and CRLF reads like a clean one', async (_name, type, body) => {
  expect((await parse(type, body)).metadataJson).toBe('{"a":"ü"}');
});

const MANY_OBJECTS = `{"a":[${'{},'.repeat(100_000)}{}]}`;
test.each([
  ['metadata', 'application/json', `{"metadata":${MANY_OBJECTS}}`, /^metadata/],
  ['a metadata field', MULTIPART, form(FILE, part('name="metadata"', MANY_OBJECTS)), /^metadata/],
  ['an unknown field', 'application/json', MANY_OBJECTS, /more than 100000 arrays and objects/],
  ['a broken body', 'application/json', `/* "${MANY_OBJECTS}`, /more than 100000 arrays and objects/],
])('%s with over 100,000 objects is refused without building them', async (_name, type, body, message) => {
  const jsonParse = jest.spyOn(JSON, 'parse');
  const refusal = await parse(type, body).catch((error) => error);
  const parsedLengths = jsonParse.mock.calls.map(([text]) => text.length);
  jsonParse.mockRestore();
  expect(refusal).toMatchObject({ status: 400, message: expect.stringMatching(message) });
  expect(parsedLengths.filter((length) => length >= MANY_OBJECTS.length)).toEqual([]);
});

test('a subject with half a character is stored as a query can name it', async () => {
  const { subject } = await parse('application/json', '{"subject":"jo\\ud83d"}');
  expect(subject).toBe(new URLSearchParams({ subject: 'jo\ud83d' }).get('subject'));
});
