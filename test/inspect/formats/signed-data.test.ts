import { EICAR_SIGNATURE_NAME as EICAR } from '../../../core/definitions/eicar';
import { eml } from '../../support/carriers';
import { eicar } from '../../support/eicar';
import { startInspector } from '../../support/inspector';

const inspector = startInspector();
afterAll(inspector.stop);

const hex = (text) => Buffer.from(text, 'hex');
const value = (tag, ...content) => {
  const body = Buffer.concat(content);
  return Buffer.concat([Buffer.from([tag, 0x82, body.length >> 8, body.length & 255]), body]);
};
const unstated = (tag, ...content) => Buffer.concat([Buffer.from([tag, 0x80]), ...content, hex('0000')]);

/** RFC 5652, with an empty certificate and no signer. */
function signed(wrap, ...content) {
  const data = wrap(0x30, hex('06092a864886f70d010701'), ...content.map((bytes) => wrap(0xa0, bytes)));
  const message = wrap(0x30, hex('0201013100'), data, value(0xa0, value(0x30)), hex('3100'));
  return wrap(0x30, hex('06092a864886f70d010702'), wrap(0xa0, message));
}

const mail = eml({ 'a.com': eicar() });

test.each([
  ['in one piece', signed(value, value(0x04, mail))],
  [
    'in pieces',
    signed(unstated, unstated(0x24, value(0x04, mail.subarray(0, 400)), value(0x04, mail.subarray(400)))),
  ],
])('content %s is taken out of its signature', async (_name, file) => {
  expect(await inspector.findings(eml({ 'smime.p7m': file }))).toEqual([`${EICAR} in smime.p7m › a.com`]);
});

test.each([value, unstated])('a detached signature holds nothing, and is no gap (%p)', async (wrap) => {
  expect(await inspector.inspect(signed(wrap))).toMatchObject({
    type: 'p7m',
    partsTotal: 0,
    virus: { gaps: [] },
  });
});
