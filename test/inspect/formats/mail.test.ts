import { eml, mbox } from '../../support/carriers';
import { ABUSE, pdf } from '../../support/content-samples';
import { startInspector } from '../../support/inspector';

const inspector = startInspector();
afterAll(inspector.stop);

const CARD = '4111 1111 1111 1111';
const found = (content) => inspector.findings(content, { wanted: { text: true } });
const single = (contentType, encoding, body) =>
  Buffer.concat([
    Buffer.from(`From: Jo\nContent-Type: ${contentType}\nContent-Transfer-Encoding: ${encoding}\n\n`),
    Buffer.from(body),
  ]);

test.each([
  ['a base64 body', eml({}, { body: CARD }), ' in body.txt'],
  [
    'a mail saved with a BOM',
    Buffer.concat([Buffer.from('\ufeff'), eml({}, { body: CARD })]),
    ' in body.txt',
  ],
  ['a mail after a blank line', `\r\n${eml({}, { body: CARD })}`, ' in body.txt'],
  ['an encoding with more after it', single('text/plain', 'base64;', btoa(CARD)), ' in body.txt'],
  [
    'a body that is said to be UTF-16, and is not',
    single('text/plain; charset=unicode', '7bit', CARD),
    ' in body.txt',
  ],
  [
    'a Latin-1 body with a control character',
    single('text/plain; charset=latin1', '8bit', Buffer.from(`\xe9\x02 ${CARD}`, 'latin1')),
    ' in body.txt',
  ],
  ['a PDF that is attached as it is', single('application/pdf', 'binary', pdf(CARD)), ' in attachment'],
  [
    'a mailbox whose body has a line like a separator',
    mbox(single('text/plain', '7bit', `\nFrom the desk of Jo, ${CARD}\nPhone: none`)),
    ' in message 1 › body.txt',
  ],
  ['a mail saved with line feeds', eml({}, { body: CARD }).toString().replaceAll('\r', ''), ' in body.txt'],
  ['quoted-printable', single('text/plain', 'quoted-printable', '4111 11=\n11=201111 1111'), ' in body.txt'],
  [
    'an HTML body that starts with words',
    single('text/html', '7bit', 'Card 4111&nbsp;11<b>11</b> 1111 1111'),
    ' in body.html',
  ],
  [
    'an attached mail',
    single('message/rfc822', '7bit', eml({}, { body: CARD })),
    ' in message.eml › body.txt',
  ],
  ['an encoded name', eml({ '=?utf-8?b?w6Qu?=txt': CARD }), ' in ä.txt'],
  ['an encoded subject', eml({}, { headers: `Subject: =?utf-8?b?${btoa(CARD)}?=` }), ''],
  ['a body whose boundary never comes', single('multipart/mixed; boundary=x', '7bit', CARD), ''],
  ['a mailbox', mbox(eml({}, { body: 'From here on' }), eml({}, { body: CARD })), ' in message 2 › body.txt'],
])('a card in %s is found', async (_name, mail, place) => {
  expect(await found(mail)).toEqual([`CREDIT_DEBIT_NUMBER${place}`]);
});

test('a body is read in the encoding that the mail names', async () => {
  const body = Buffer.from('\x1b$B$3$s$K$A$O\x1b(Bjo@example.com', 'latin1');
  const { pii } = await inspector.text(single('text/plain; charset=iso-2022-jp', '7bit', body));
  expect(pii.entities).toMatchObject([{ beginOffset: 5, endOffset: 19 }]);
});

test.each([
  ['an encoding that only some programs know', single('text/plain', 'x-base64', 'SGVsbG8=')],
  [
    'a part behind another boundary',
    single('multipart/mixed; boundary=x', '7bit', '--y\r\nContent-Type: a/b\r\n\r\nc'),
  ],
])('%s is a gap', async (_name, mail) => {
  expect(await inspector.scan(mail)).toMatchObject({
    status: 'done',
    gaps: [{ reason: 'unreadable', path: [] }],
  });
});

test('routing headers are not read, and those that people see are', async () => {
  const headers = `Received: from [192.0.2.1]\r\nMessage-ID: <id@example.com>\r\nSubject: ${ABUSE}`;
  expect(await found(eml({}, { headers }))).toEqual(['INSULT']);
});

test.each([
  ['a letter', 'From: the office\n\nDear Jo'],
  ['a sentence', 'From 10:30 on we are open.\nCome in.'],
  ['a receipt', 'Date: today\nReceived: 40 EUR\n\nThank you'],
  ['YAML', 'name: a\nfrom: b\nto: c\n'],
])('%s is text, and no mail', async (_name, content) => {
  expect(await inspector.inspect(content, { wanted: {} })).toMatchObject({ type: 'text', partsTotal: 0 });
});
