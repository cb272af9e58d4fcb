import { MB } from '../../../../core/contract/limits';
import {
  ABUSE,
  docx,
  paragraph,
  pdf,
  pptx,
  prose,
  quoted,
  svg,
  xlsx,
} from '../../../support/content-samples';
import { startInspector, withInspector } from '../../../support/inspector';
import { compoundFile, encryptedPdf } from '../../../support/locked-documents';

const inspector = startInspector();
afterAll(inspector.stop);

const labelsOf = async (content) => (await inspector.text(content)).toxic.labels;
const typesOf = async (content) => (await inspector.text(content)).pii.entities.map(({ type }) => type);

describe('toxicity', () => {
  test.each([
    [ABUSE, 'INSULT'],
    ['You are an idiot.', 'INSULT'],
    ['What the f*ck is this sh1t', 'PROFANITY'],
    ['ｙｏｕ ｉｄｉｏｔ', 'INSULT'],
    ['you id\u200biot', 'INSULT'],
    ['{"comment":"Hello\\nidiot, you"}', 'INSULT'],
    ['I will kill you.', 'VIOLENCE_OR_THREAT'],
    ['Those immigrants are filthy vermin and stupid scum.', 'HATE_SPEECH'],
  ])('%j is %s', async (text, label) => {
    expect(await labelsOf(text)).toContain(label);
  });

  test.each([
    'Thank you for your help with the report.',
    'I am a gay Muslim woman, and my neighbours are Jewish.',
    'He is black and she is transgender.',
    'The assessment of Scunthorpe was a classic cocktail of analysis.',
    'Dick Whittington graduated cum laude.',
    'This will kill the child process.',
  ])('%j is clean', async (text) => {
    expect(await labelsOf(text)).toEqual([]);
  });

  test('a long document stays clean with a rude word here and there, and not with an abusive paragraph', async () => {
    const document = `${prose(20_000)}It was a stupid mistake.\n`.repeat(200);
    expect(await labelsOf(document)).toEqual([]);
    expect(await labelsOf(document + ABUSE + document)).toContain('INSULT');
  });

  test('an insult counts wherever it falls in multibyte text', async () => {
    for (let characters = 270; characters < 340; characters += 2) {
      const text = `${'語'.repeat(characters)}you stupid idiot${'語'.repeat(3700)}`;
      expect(await labelsOf(text)).toContain('INSULT');
    }
  });

  test('the threshold moves the line', async () => {
    const lenient = await withInspector({ text: { threshold: 1 } }, (other) =>
      other.text('You are an idiot.'),
    );
    expect(lenient.toxic.labels).toEqual([]);
    expect(lenient.toxic.maxScore).toBeGreaterThan(0.5);
  });
});

test.each([
  ['What a wonderful day, I love it!', 'POSITIVE'],
  ['This is a terrible, awful product.', 'NEGATIVE'],
  ['The constructor takes one argument.', 'NEUTRAL'],
  ['Wonderful food, terrible service.', 'MIXED'],
])('%j is %s', async (text, dominant) => {
  const { sentiment } = await inspector.text(text);
  expect(sentiment.dominant).toBe(dominant);
  expect(Object.values(sentiment.scores).reduce((sum, score) => sum + score)).toBeCloseTo(1, 3);
});

test('the first 100 entities are listed by code point, and all are counted', async () => {
  const text = Array.from({ length: 5000 }, (_, n) => `😀 é user${n}@example.com`).join('\n');
  const { pii, charactersRead } = await inspector.text(text);
  expect(pii.count).toBe(5000);
  expect(quoted(text, pii.entities)).toEqual(
    Array.from({ length: 100 }, (_, n) => ['EMAIL', `user${n}@example.com`]),
  );
  expect(charactersRead).toBe([...text].length);
});

describe('text as people save it', () => {
  const text = `${prose(3000)}José’s café – “très chic”.\n${ABUSE}\nWrite to jose@example.com\n${prose(60_000)}`;
  const WINDOWS_1252 = { '’': '\x92', '–': '\x96', '“': '\x93', '”': '\x94' };

  test.each([
    ['UTF-8 with a BOM', Buffer.from(`\ufeff${text}`)],
    ['UTF-16LE', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['UTF-16LE without a BOM', Buffer.from(text, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
    [
      'Windows-1252',
      Buffer.from(
        text.replace(/[’–“”]/g, (mark) => WINDOWS_1252[mark]),
        'latin1',
      ),
    ],
  ])('%s gives the same result', async (_name, saved) => {
    const clean = await inspector.analyse(text);
    expect(clean.text).toMatchObject({ toxic: { labels: ['INSULT'] }, pii: { count: 1 } });
    expect(await inspector.analyse(saved)).toEqual(clean);
  });

  test('CRLF gives the same findings, with offsets into the file as it is', async () => {
    const saved = text.replaceAll('\n', '\r\n');
    const [clean, result] = [await inspector.text(text), await inspector.text(saved)];
    expect(result).toMatchObject({ toxic: clean.toxic, sentiment: clean.sentiment });
    expect(quoted(saved, result.pii.entities)).toEqual([['EMAIL', 'jose@example.com']]);
  });

  test.each(['BM', 'MZ', 'GIF', 'ID3', 'PK'])('text that starts with %s is text', async (start) => {
    expect(await labelsOf(`${start} ${ABUSE}`)).toEqual(['INSULT']);
  });

  test.each([
    ['a NUL', `José\0 ${ABUSE} jo@example.com`],
    [
      'fields padded with NULs',
      ['Jo', ABUSE, 'jo@example.com'].map((field) => field.padEnd(100, '\0')).join(''),
    ],
    ['a vertical tab and a Ctrl-Z', `${ABUSE}\vjo@example.com\x1a`],
  ])('an export with %s is text', async (_name, saved) => {
    const { toxic, pii } = await inspector.text(saved);
    expect([toxic.labels, quoted(saved, pii.entities)]).toEqual([['INSULT'], [['EMAIL', 'jo@example.com']]]);
  });

  test('Shift JIS keeps its offsets', async () => {
    const greeting = Buffer.from('82b182f182c982bf82cd814193fa967b8cea82cc95b68fcd82c582b78142', 'hex');
    const saved = Buffer.concat([greeting, Buffer.from('jo@example.com')]);
    expect((await inspector.text(saved)).pii.entities).toMatchObject([{ beginOffset: 15, endOffset: 29 }]);
  });

  test('UTF-8 that starts with a long run of ASCII keeps its offsets', async () => {
    const saved = `${prose(100_000)}😀 é jo@example.com`;
    expect(quoted(saved, (await inspector.text(saved)).pii.entities)).toEqual([['EMAIL', 'jo@example.com']]);
  });
});

describe('documents', () => {
  const text = `${ABUSE} Write to jo@example.com`;

  test.each([
    ['text/html', `<html><style>p{}</style><p>${text.replace('idiot', 'id<b>i</b>&#111;t')}</p></html>`],
    ['image/svg+xml', svg(`<text>${text}</text>`)],
    ['application/pdf', pdf(text)],
    ['wordprocessingml', docx(paragraph(text.slice(0, 22), text.slice(22, -5), text.slice(-5)))],
    ['spreadsheetml', xlsx([text], '<c t="s"><v>0</v></c>')],
    ['presentationml', pptx(text)],
  ])('the text inside %s gives what the plain text gives', async (type, document) => {
    const [{ toxic, pii, sentiment }, result] = [
      await inspector.text(`${text}\n`),
      await inspector.analyse(document),
    ];
    expect(result).toMatchObject({
      mediaType: expect.stringContaining(type),
      text: { toxic, pii, sentiment },
    });
  });

  test.each([
    ['cells of a table', '<table><tr><td>jo@example.com</td><td>192.0.2.1</td></table>'],
    ['a script and a comment', '<html><script>mail("jo@example.com")</script><!-- 192.0.2.1 -->'],
    ['attributes', '<p><img alt="jo@example.com"><input value=192.0.2.1>'],
    ['a footer', docx(paragraph('jo@example.com'), { 'word/footer1.xml': paragraph('192.0.2.1') })],
    [
      'inline cells',
      xlsx([], '<c t="inlineStr"><is><t>jo@example.com</t></is></c><c t="str"><v>192.0.2.1</v></c>'),
    ],
    ['a form field', pdf('jo@example.com', '<</Subtype/Widget/FT/Tx/T(a)/V(192.0.2.1)/Rect[0 0 99 20]>>')],
  ])('text in %s is read', async (_name, document) => {
    expect(await typesOf(document)).toEqual(['EMAIL', 'IP_ADDRESS']);
  });

  test('a card number in a numeric cell is found', async () => {
    expect(await typesOf(xlsx([], '<c><v>4111111111111111</v></c><c><v>7</v></c>'))).toEqual([
      'CREDIT_DEBIT_NUMBER',
    ]);
  });

  test('a PDF with only an owner password is read', async () => {
    expect(await inspector.text(encryptedPdf(Buffer.from(' '), ''))).toMatchObject({ status: 'done' });
  });

  test.each([
    ['a locked PDF', () => encryptedPdf(Buffer.from(' '), 'secret'), 'encrypted'],
    ['a locked Office file', () => compoundFile({ EncryptedPackage: Buffer.from('x') }), 'encrypted'],
    ['a damaged PDF', () => '%PDF-1.4\nnothing more', 'unreadable'],
    ['a truncated DOCX', () => docx(paragraph(prose(5000))).subarray(0, -30), 'unreadable'],
  ])('%s fails', async (_name, make, reason) => {
    expect(await inspector.text(make())).toMatchObject({ status: 'failed', reason });
  });

  test('a small DOCX that holds 32 MB of XML is read to its end', async () => {
    const filler = paragraph('word');
    expect(
      await typesOf(docx(filler.repeat((32 * MB) / filler.length) + paragraph('jo@example.com'))),
    ).toEqual(['EMAIL']);
  });

  test('a DOCX that would unpack to gigabytes is refused unread', async () => {
    const bomb = docx(paragraph('word'));
    bomb.writeUInt32LE(2000 * MB, bomb.lastIndexOf('PK\x01\x02') + 24);
    expect(await inspector.text(bomb)).toMatchObject({ status: 'failed', reason: 'limit_exceeded' });
  });
});
