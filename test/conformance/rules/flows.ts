import { hashOf } from '../../support/caller';
import { eicar } from '../../support/eicar';
import { ASYNC, fieldsOf, freshBytes, MB, PLAIN, put, scansUsedBy } from '../support/expectations';
import { freshPicture } from '../support/pictures';

export function flowRules(api) {
  test.each([
    ['no fields', '{}', PLAIN],
    ['no bytes', '', PLAIN],
    ['a null webhook_url and an unknown field', '{"webhook_url":null,"colour":"blue"}', PLAIN],
    ['no fields, on the async route', '{}', ASYNC],
  ])('a JSON body of %s starts a presigned upload, and counts at once', async (_, json, route) => {
    const used = await scansUsedBy(api, async () => {
      const { body } = await api.postJson(json, route);
      expect(fieldsOf(body)).toEqual(['scan_id', 'status', 'upload_url']);
      const waiting = { scan_id: body.scan_id, status: 'awaiting_upload' };
      expect(body).toMatchObject(waiting);
      expect((await api.request(`/v1/scan/${body.scan_id}`)).body).toEqual(waiting);
      expect((await api.get(body.scan_id)).body.details).toMatchObject({ reason: null, analyses: null });
    });
    expect(used).toBe(1);
  });

  test('upload_url lasts 15 minutes, and takes a bare PUT as curl -T sends it', async () => {
    const { body } = await api.postJson();
    expect(new URL(body.upload_url).searchParams.get('X-Amz-Expires')).toBe('900');
    expect(body.upload_url).not.toMatch(/checksum/i);
    const bytes = freshBytes(4 * MB + 1);
    expect((await fetch(body.upload_url, { method: 'PUT', body: bytes })).status).toBe(200);
    expect((await api.get(body.scan_id)).body.status).not.toBe('awaiting_upload');
    expect(await api.result(body.scan_id)).toMatchObject({ verdict: 'clean', file_hash: hashOf(bytes) });
  });

  test('upload_url refuses a changed address, and gives no file back', async () => {
    const { upload_url } = (await api.postJson()).body;
    expect((await put(upload_url.replace('Expires=900', 'Expires=901'), 'x')).status).toBe(403);
    expect((await fetch(upload_url)).status).toBe(403);
  });

  test('a later PUT changes nothing', async () => {
    const { body } = await api.postJson();
    await put(body.upload_url, freshBytes());
    const first = await api.result(body.scan_id);
    await put(body.upload_url, eicar());
    // An upload made after that PUT has been through the same queue by the time that it ends.
    expect((await api.result(await api.upload(eicar()))).verdict).toBe('infected');
    expect((await api.get(body.scan_id)).body).toEqual(first);
  });

  test.each([[10 * MB + 1, { status: 'done' }]])(
    'the analysis of an image of %d bytes is %j',
    async (size, nsfw) => {
      const result = await api.result(await api.upload(Buffer.concat([await freshPicture()], size)));
      expect(result).toMatchObject({
        verdict: 'clean',
        details: { analyses: { nsfw, virus: { status: 'done' } } },
      });
    },
  );

  test('the async route answers with an id and a status alone, even for a known file', async () => {
    const bytes = freshBytes();
    for (const cached of [false, true]) {
      const { body } = await api.postFile(bytes, {}, ASYNC);
      expect(fieldsOf(body)).toEqual(['scan_id', 'status']);
      expect(await api.result(body.scan_id)).toMatchObject({ file_hash: hashOf(bytes), details: { cached } });
    }
  });

  test('a cache hit is a new scan with its own metadata, in either mode, and counts', async () => {
    const bytes = freshBytes();
    const first = await api.scan(bytes, { metadata: { n: 1 } });
    const used = await scansUsedBy(api, async () => {
      const fields = { metadata: { n: 2 } };
      for (const hit of [await api.scan(bytes, fields), await api.result(await api.upload(bytes, fields))]) {
        expect(hit).toMatchObject({ ...fields, verdict: 'clean', details: { cached: true } });
        expect(hit.scan_id).not.toBe(first.scan_id);
      }
    });
    expect(used).toBe(2);
    expect((await api.get(first.scan_id)).body).toEqual(first);
  });

  test('the cache never answers for an analysis that was not made', async () => {
    const bytes = freshBytes();
    await api.scan(bytes, { scan_types: ['nsfw'] });
    expect((await api.scan(bytes)).details).toMatchObject({
      cached: false,
      analyses: { virus: { status: 'done' } },
    });
  });

  test('usage has its five fields, and reading costs nothing', async () => {
    const usage = await api.usage();
    expect(usage).toEqual({
      plan: usage.plan,
      scans_used: expect.any(Number),
      scans_quota: { free: 10, starter: 1000, growth: 4000, pro: 10_000 }[usage.plan],
      overage_scans: Math.max(0, usage.scans_used - usage.scans_quota),
      period_ends: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
    });
    expect(Date.parse(usage.period_ends)).toBeGreaterThan(Date.now());
    const { scan_id } = (await api.postJson()).body;
    expect(await scansUsedBy(api, () => api.get(scan_id))).toBe(0);
  });
}
