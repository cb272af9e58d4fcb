import sharp from 'sharp';
import { hashOf } from '../../support/caller';
import { canvas } from '../../support/content-samples';
import { eicar } from '../../support/eicar';
import { withRecords } from '../../support/scopes';
import { freshBytes, scansUsedBy } from '../support/expectations';

const BOTH = { scan_types: ['virus'], outputs: ['safe_copy', 'text'] };

export const locatedPhoto = () =>
  canvas()
    .withExif({
      IFD0: { ImageUniqueID: freshBytes().toString('hex') },
      IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '51/1 30/1 0/1' },
    })
    .jpeg()
    .toBuffer();

export function outputRules(api) {
  const ask = (scanId, name) => api.request(`/v1/scan/${scanId}/files/${name}`);
  const statusesOf = async (scanId) =>
    (await Promise.all(['original', 'safe_copy', 'text'].map((name) => ask(scanId, name)))).map(
      ({ status }) => status,
    );
  async function download(scanId, name) {
    const response = await fetch((await ask(scanId, name)).body.url);
    return { headers: response.headers, bytes: Buffer.from(await response.arrayBuffer()) };
  }

  test('a photo that is blocked for its place has a safe copy that is allowed, and counts as one scan', async () => {
    let scan;
    const fields = { ...BOTH, policy: { block: ['trait:location'] }, filename: 'trips/Île d’Yeu.JPG' };
    const used = await scansUsedBy(api, async () => {
      scan = await api.scan(await locatedPhoto(), fields);
    });
    expect([used, scan.decision.action, await statusesOf(scan.scan_id)]).toEqual([
      1,
      'block',
      [409, 200, 200],
    ]);
    const { headers, bytes } = await download(scan.scan_id, 'safe_copy');
    expect(scan.outputs.safe_copy).toEqual({
      ...{ status: 'done', filename: 'Île d’Yeu.JPG', type: 'jpeg', media_type: 'image/jpeg' },
      ...{ size_bytes: bytes.length, file_hash: hashOf(bytes), verdict: 'clean' },
      removed: [
        { name: 'location', path: [] },
        { name: 'metadata', path: [] },
      ],
      decision: { action: 'allow', reasons: [] },
    });
    expect((await sharp(bytes).metadata()).exif).toBeUndefined();
    expect(headers.get('content-disposition')).toMatch(/^attachment; .*%C3%8Ele/);
  });

  test("a presigned upload's file and its redacted text come back", async () => {
    const text = `Write to jo@example.com about ${freshBytes().toString('hex').slice(0, 6)}x`;
    const { scan_id, outputs } = await api.result(await api.upload(text, { ...BOTH, redact: true }));
    expect(outputs).toMatchObject({
      safe_copy: { status: 'refused', reason: 'unsupported_format' },
      text: { status: 'done', complete: true, redacted: { EMAIL: 1 }, hidden_characters: 0 },
    });
    expect(await statusesOf(scan_id)).toEqual([200, 404, 200]);
    expect(`${(await download(scan_id, 'original')).bytes}`).toBe(text);
    expect(`${(await download(scan_id, 'text')).bytes}`).toBe(text.replace('jo@example.com', '[EMAIL]'));
  });

  test('nothing is given of malware, of a scan that has not ended, or of one that is erased', async () => {
    const infected = await api.scan(eicar(), BOTH);
    const refused = { status: 'refused', reason: 'infected' };
    expect(infected.outputs).toEqual({ safe_copy: refused, text: refused });
    expect(await statusesOf(infected.scan_id)).toEqual([409, 409, 409]);
    expect(await statusesOf((await api.postJson(BOTH)).body.scan_id)).toEqual([409, 409, 409]);

    const { scan_id } = await api.scan(await locatedPhoto(), BOTH);
    const { url } = (await ask(scan_id, 'safe_copy')).body;
    await withRecords(api).erase(scan_id);
    expect([await statusesOf(scan_id), (await fetch(url)).ok]).toEqual([[404, 404, 404], false]);
  });

  test('a scan that asked for none has no outputs, and one without a malware scan gives no file', async () => {
    const scan = await api.scan(freshBytes(), { scan_types: ['nsfw'] });
    expect(['outputs' in scan, await statusesOf(scan.scan_id)]).toEqual([false, [409, 404, 404]]);
  });

  test.each([
    [{ outputs: ['copy'] }, /^outputs must be a list of/],
    [{ outputs: ['text'], scan_types: ['nsfw'] }, /^outputs need "virus"/],
    [{ redact: true }, /^outputs must have "text"/],
    [{ outputs: ['text'], redact: ['trait:macro'] }, /^redact must be/],
  ])('%j is refused', async (fields, message) => {
    for (const { status, body } of [await api.postJson(fields), await api.postFile('a', fields)])
      expect([status, body.error]).toEqual([400, expect.stringMatching(message)]);
  });
}
