import { EICAR_SIGNATURE_NAME as EICAR } from '../../../core/definitions/eicar';
import { msg as msgFormat } from '../../../inspect/formats/outlook/msg';
import { tnef as tnefFormat } from '../../../inspect/formats/outlook/tnef';
import { zip64 } from '../../support/archives';
import { docStreams, join, u32, zeros } from '../../support/binary-office';
import { eicar } from '../../support/eicar';
import { readWith } from '../../support/format-reader';
import { startInspector } from '../../support/inspector';
import {
  attribute,
  compressedRtf,
  msg,
  msgStreams,
  propertyList,
  tnef,
  tnefAttachment,
} from '../../support/outlook-samples';

const inspector = startInspector();
afterAll(inspector.stop);

const CARD = 'Card 4111 1111 1111 1111';
const SUBJECT = { '0037001F': 'Hello' };
const winmail = (properties, ...others) => tnef(attribute(1, 0x69003, propertyList(properties)), ...others);

describe.each([
  ['MSG', msgFormat, msg],
  ['winmail.dat', tnefFormat, winmail],
])('%s', (_name, format, message) => {
  test.each([
    ['the subject', { '0037001F': CARD }, ''],
    ["a contact's field", { '8005001F': CARD }, ''],
    ['a plain body', { '1000001F': CARD }, ' in body.txt'],
    ['an HTML body', { '10130102': '<p>4111 11<b>11</b> 1111 1111' }, ' in body.html'],
    ['an RTF body', { '10090102': compressedRtf(`{\\rtf1 ${CARD}}`) }, ' in body.rtf'],
    [
      'an RTF body that is not compressed',
      { '10090102': join(u32(0, 0), 'MELA', u32(0), `{\\rtf1 ${CARD}}`) },
      ' in body.rtf',
    ],
  ])('a card in %s is found', async (_place, properties, path) => {
    expect(await inspector.findings(message(properties))).toEqual([`CREDIT_DEBIT_NUMBER${path}`]);
  });

  test.each([
    ["the message's code page", { '3FFD0003': 1251, '3FDE0003': 65001 }],
    ['the Windows kin of its internet code page', { '3FDE0003': 20866 }],
  ])('narrow text is in %s', async (_which, codePages) => {
    const { text, parts } = await readWith(
      format,
      message({ '0037001E': '\xe4\xe0\0', '1000001E': '\xed\xe5\xf2', ...codePages }),
    );
    expect([text, parts['body.txt'].toString()]).toEqual(['да\n', 'нет']);
  });

  test('ids, routing headers and repeats are not read', async () => {
    const properties = {
      ...SUBJECT,
      '0070001F': 'Hello',
      '1035001F': 'id@example.org',
      '007D001F': 'Received: by a@example.org',
    };
    expect((await readWith(format, message(properties))).text).toBe('Hello\n');
  });

  test('compressed RTF refers to the preset text and to itself, and ends at its mark', async () => {
    const reference = (at, length) => 16 * at + length - 2;
    const body = compressedRtf(
      reference(0, 11),
      reference(168, 6),
      'ab',
      reference(224, 7),
      '}',
      reference(234, 2),
      'more',
    );
    expect((await readWith(format, message({ '10090102': body }))).parts['body.rtf'].toString()).toBe(
      '{\\rtf1\\ansi\r\n\\parababababa}',
    );
  });

  test('an archive in any other property is opened', async () => {
    expect(await inspector.outcome(message({ ...SUBJECT, '66000102': zip64({ a: eicar() }) }))).toBe(EICAR);
  });
});

describe('MSG', () => {
  const attached = { '3707001F': 'a long name.com', '3704001F': 'ALONGN~1.COM', '37010102': eicar() };

  test('an attachment is a part', async () => {
    expect(await inspector.findings(msg(SUBJECT, { attachments: [attached] }))).toEqual([
      `${EICAR} in a long name.com`,
    ]);
  });

  test('so is an attached message, with its own', async () => {
    const object = msgStreams({ '1000001F': CARD }, { attachments: [attached], isAttached: true });
    expect(await inspector.findings(msg(SUBJECT, { attachments: [{ '3001001F': 'Fwd', object }] }))).toEqual([
      `${EICAR} in Fwd › a long name.com`,
      'CREDIT_DEBIT_NUMBER in Fwd › body.txt',
    ]);
  });

  test('so is an OLE object', async () => {
    expect(await inspector.findings(msg(SUBJECT, { attachments: [{ object: docStreams([CARD]) }] }))).toEqual(
      ['CREDIT_DEBIT_NUMBER in attachment'],
    );
  });

  test('recipients are read', async () => {
    expect(
      await inspector.findings(msg(SUBJECT, { recipients: [{ '39FE001F': 'user@example.org' }] })),
    ).toEqual(['EMAIL']);
  });
});

describe('winmail.dat', () => {
  test('attachments are parts, under their long names', async () => {
    const file = join(
      tnef(
        tnefAttachment('A~1.COM', eicar(), { '3707001F': 'a long name.com\0' }),
        tnefAttachment('b.txt', CARD),
      ),
      '\r\n',
    );
    expect(await inspector.findings(file)).toEqual([
      `${EICAR} in a long name.com`,
      'CREDIT_DEBIT_NUMBER in b.txt',
    ]);
    expect(await inspector.inspect(file)).toMatchObject({ type: 'tnef', partsTotal: 2, virus: { gaps: [] } });
  });

  test('an attached message is a part', async () => {
    const inner = join(zeros(16), tnef(attribute(1, 0x2800c, CARD)));
    expect(await inspector.findings(tnef(tnefAttachment('Fwd', 'note', { '3701000D': inner })))).toEqual([
      'CREDIT_DEBIT_NUMBER in Fwd › body.txt',
    ]);
  });

  test('a file that is cut short has a gap, and what is left is read', async () => {
    const { virus, text } = await inspector.inspect(tnef(tnefAttachment('b.txt', CARD)).subarray(0, -4));
    expect(virus).toMatchObject({ status: 'done', gaps: [{ reason: 'unreadable', path: [] }] });
    expect(text.findings).toMatchObject([{ path: ['b.txt'] }]);
  });
});
