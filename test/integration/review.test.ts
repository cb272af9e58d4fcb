import sharp from 'sharp';
import { Scangate } from '../../client';
import { createKey } from '../../core/accounts/manage-keys';
import { overrideVerdict, restoreVerdict } from '../../core/results/override-verdict';
import { DAY_MS, HOUR_MS } from '../../core/time';
import { zip } from '../support/archives';
import { callerOf, hashOf } from '../support/caller';
import { ABUSE, canvas, pdf, prose } from '../support/content-samples';
import { signedIn } from '../support/dashboard';
import { encryptedPdf } from '../support/locked-documents';
import { recordsAccount } from '../support/scopes';
import { startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { editScan, storedKeys } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const POLICY = { review: ['pii', 'toxic', 'trait:archive'] };
let service;
let web;
let api;
let count = 0;

beforeAll(async () => {
  service = await startService({ signatures: writeMarkerSignature, allowPrivateUrls: true });
  web = await startWebServer();
  api = await recordsAccount(service);
});
afterAll(() => Promise.all([service?.stop(), web?.stop()]));

const letter = () => `Letter ${count++}: write to jo@example.com today`;
const held = async (bytes = letter(), fields = {}) =>
  (await api.scan(bytes, { policy: POLICY, ...fields })).scan_id;
const review = (scanId, body, caller = api) =>
  caller.postJson(body, { path: `/v1/scan/${scanId}/review?include=details` });
const undo = (scanId) => api.request(`/v1/scan/${scanId}/review?include=details`, { method: 'DELETE' });
const preview = (scanId) =>
  waitFor(() =>
    api.request(`/v1/scan/${scanId}/preview`).then((answer) => answer.body.status !== 'pending' && answer),
  );
const refusalOf = ({ status, headers }) => `${status} ${headers.get('x-scangate-error')}`;
const keyWith = async (...scopes) =>
  callerOf(
    service.baseUrl,
    (await createKey(service.operator, api.account.id, { name: scopes.join(), scopes })).apiKey,
  );
const stored = (scanId) => service.operator.scans.read(scanId);
const marksIn = ({ text }) => text.flatMap((piece) => (piece.finding ? [[piece.finding, piece.text]] : []));

describe('a review', () => {
  test('sets the action of one scan, keeps its reasons and verdict, is told, and can be undone', async () => {
    const [bytes, { url, deliveries }] = [letter(), web.receiver(() => 200)];
    const [scanId, twin] = [await held(bytes, { webhook_url: url }), await held(bytes)];
    const before = (await api.get(scanId)).body;

    const { body } = await review(scanId, { action: 'allow', note: ' Her own address ', reviewer: 'Sam' });
    expect(body.decision).toEqual({
      ...before.decision,
      action: 'allow',
      review: { action: 'allow', by: 'records (Sam)', note: 'Her own address', at: expect.any(String) },
    });
    expect(body.verdict).toBe('clean');
    expect(await api.ids({ decision: 'review', file_hash: hashOf(bytes) })).toEqual([twin]);
    expect((await api.list({ decision: 'allow', file_hash: hashOf(bytes) })).body.scans).toMatchObject([
      { revised: false },
    ]);

    const undone = (await undo(scanId)).body;
    expect(undone.decision).toEqual(before.decision);
    expect(undone.details.history.map(({ event }) => event)).toEqual([
      'completed',
      'reviewed',
      'review_removed',
    ]);
    await waitFor(() => deliveries.length === 3);
    expect(deliveries.map(({ event }) => `${event.event} ${event.decision.action}`)).toEqual([
      'scan.complete review',
      'scan.verdict_updated allow',
      'scan.verdict_updated review',
    ]);
  });

  test('releases a file with a password, which is blocked', async () => {
    const scanId = await held(encryptedPdf(Buffer.from('BT ET'), 'secret'));
    expect((await review(scanId, { action: 'allow' })).body).toMatchObject({
      verdict: 'failed',
      decision: { action: 'allow' },
    });
  });

  test('is refused where it cannot apply', async () => {
    const awaited = (await api.postJson({ policy: {} })).body.scan_id;
    const missing = await api.postJson({
      policy: {},
      url: web.serve((_, response) => response.writeHead(404).end()),
    });
    const plain = await held();
    const answers = [
      await review(awaited, { action: 'block' }),
      await review((await api.scan(letter())).scan_id, { action: 'block' }),
      await review((await api.scan(marker(), { policy: {} })).scan_id, {
        action: 'allow',
      }),
      await review(missing.headers.get('x-scan-id'), { action: 'allow' }),
      await undo(plain),
      await review(plain, { action: 'maybe' }),
      await review(plain, { action: 'allow', note: 'n'.repeat(1001) }),
      await review(plain, '{'),
      await review(plain, { action: 'allow' }, await recordsAccount(service)),
    ];
    expect(answers.map(refusalOf)).toEqual([
      '409 scan_not_ended',
      '409 no_policy',
      '409 malware_found',
      '409 file_not_read',
      '409 not_reviewed',
      '400 invalid_review',
      '400 invalid_review',
      '400 invalid_json',
      '404 scan_not_found',
    ]);
  });

  test('of two at once stands, and the other is told whose', async () => {
    const scanId = await held();
    const answers = await Promise.all(
      ['allow', 'block'].map((action) => review(scanId, { action, reviewer: action })),
    );
    const [won, lost] = answers.sort((one, other) => one.status - other.status);
    const { action, by } = won.body.decision.review;
    expect([refusalOf(lost), lost.body.error]).toEqual([
      '409 already_reviewed',
      `${by} has ${action}ed this file already`,
    ]);
    const { events } = (await api.request('/v1/audit')).body;
    expect(events.filter(({ target }) => target === scanId)).toMatchObject([
      { action: `review_${action}ed` },
    ]);
  });

  test('covers no later reason, which can be reviewed in turn', async () => {
    const scanId = await held(`${ABUSE} ${letter()}`);
    await overrideVerdict(service.operator, { scanId, verdict: 'clean', reason: 'A quote' });
    await review(scanId, { action: 'allow' });
    await restoreVerdict(service.operator, { scanId, reason: 'It was not' });
    expect((await api.get(scanId)).body.decision).toMatchObject({
      action: 'review',
      review: { action: 'allow' },
    });
    expect((await review(scanId, { action: 'allow' })).body.decision.action).toBe('allow');
  });

  test('is made by the client and the command line', async () => {
    const scangate = new Scangate({ baseUrl: service.baseUrl, apiKey: api.apiKey });
    const scanId = await held();
    expect(marksIn((await scangate.preview(scanId))[0])).toEqual([['EMAIL', 'jo@example.com']]);
    expect((await scangate.review(scanId, { action: 'block' })).decision.action).toBe('block');
    await expect(scangate.review(scanId, { action: 'allow' })).rejects.toMatchObject({
      code: 'already_reviewed',
    });
    expect((await service.cli('review', 'undo', scanId)).stdout).toMatch(/decision +review/);
    const { stdout } = await service.cli('review', 'allow', scanId, '--note', 'Fine', '--json');
    expect(JSON.parse(stdout)).toEqual({ scan_id: scanId, decision: 'allow', by: 'operator' });
    expect((await scangate.undoReview(scanId)).decision.review).toBeUndefined();
    expect((await scangate.audit().next()).value).toMatchObject({ action: 'review_removed', target: scanId });
  });
});

describe('a held file', () => {
  test('is kept for a week with its outputs, also after a cache hit, and an hour more after an allow', async () => {
    const bytes = letter();
    await api.scan(bytes);
    const [cached, withText] = [
      await stored(await held(bytes)),
      await stored(await held(bytes, { outputs: ['text'] })),
    ];
    const daysOf = (time) => Math.round((time - Date.now()) / DAY_MS);
    expect([cached.result.cached, daysOf(cached.discardAt), daysOf(withText.outputFiles.discardAt)]).toEqual([
      true,
      7,
      7,
    ]);
    expect(await storedKeys(service)).toContain(`files/${cached.id}`);

    await editScan(service, cached.id, { discardAt: Date.now() + 60_000 });
    await review(cached.id, { action: 'allow' });
    expect(((await stored(cached.id)).discardAt - Date.now()) / HOUR_MS).toBeCloseTo(1, 1);
  });

  test('is given only with the scope review too, which is audited, until it is allowed', async () => {
    const [downloader, scanId] = [await keyWith('download'), await held(letter(), { outputs: ['text'] })];
    const statuses = (caller) =>
      Promise.all(
        ['original', 'text'].map(
          async (name) => (await caller.request(`/v1/scan/${scanId}/files/${name}`)).status,
        ),
      );
    expect([await statuses(downloader), await statuses(api)]).toEqual([
      [409, 200],
      [200, 200],
    ]);
    const { events } = (await api.request('/v1/audit')).body;
    expect(events.filter(({ target }) => target === scanId)).toMatchObject([
      { action: 'downloaded_for_review' },
    ]);
    await review(scanId, { action: 'block' });
    expect(await statuses(downloader)).toEqual([409, 409]);
    await undo(scanId);
    await review(scanId, { action: 'allow' });
    expect(await statuses(downloader)).toEqual([200, 200]);
  });

  test('is rescanned for as long as it is held, and malware then blocks it whatever the review said', async () => {
    const bytes = `${letter()} ${marker('Test.Later')}`;
    const scanId = await held(bytes);
    const identity = { accountId: api.account.id, hash: hashOf(bytes).slice('sha256:'.length) };
    const inSixDays = Date.now() + 6 * DAY_MS;
    const { retained } = await service.operator.cache.read(identity);
    expect([retained.until > inSixDays, retained.rescansLeft]).toEqual([true, 14]);
    expect((await service.operator.cache.links(identity, inSixDays).next()).value.scanId).toBe(scanId);

    await review(scanId, { action: 'allow' });
    writeMarkerSignature(service.definitionsDir, 'Test.Later');
    await waitFor(
      async () => (await service.sweep().then(() => api.get(scanId))).body.verdict === 'infected',
    );
    expect((await api.get(scanId)).body.decision.action).toBe('block');
    expect(refusalOf(await api.request(`/v1/scan/${scanId}/files/original`))).toBe('409 file_withheld');
    expect(refusalOf(await preview(scanId))).toBe('409 file_withheld');
  });
});

describe('a preview', () => {
  test('marks the findings in the parts that are held, and shows no other', async () => {
    const members = {
      'other.txt': 'Nothing here',
      'long.txt': `😀 ${prose(5000)} jo@example.com ${prose(5000)}`,
      'rude.txt': ABUSE,
    };
    const scan = await api.scan(zip(members), { policy: { review: ['pii', 'toxic'] } });
    const parts = Object.fromEntries(
      (await preview(scan.scan_id)).body.parts.map((part) => [part.path, part]),
    );
    expect(Object.keys(parts).sort()).toEqual(['long.txt', 'rude.txt']);
    expect(marksIn(parts['long.txt'])).toEqual([['EMAIL', 'jo@example.com']]);
    expect(marksIn(parts['rude.txt'])[0][1]).toContain('worthless idiot');
    expect(JSON.stringify(parts['long.txt']).length).toBeLessThan(2000);
  });

  test("draws a PDF's page and a photo anew, for an archive that is held as a whole", async () => {
    const photo = await canvas(2000, 1000)
      .withExif({ IFD0: { Artist: 'planted' } })
      .jpeg()
      .toBuffer();
    const { parts } = (await preview(await held(zip({ 'a.pdf': pdf('Good morning'), 'b.jpg': photo })))).body;
    const pictures = parts.map((part) => Buffer.from(part.pictures[0], 'base64'));
    expect(parts.map(({ path, is_flagged }) => [path, is_flagged])).toEqual([
      [['a.pdf'], false],
      [['b.jpg'], false],
    ]);
    expect(await sharp(pictures[1]).metadata()).toMatchObject({ format: 'jpeg', width: 1000 });
    expect(pictures[1].includes('planted')).toBe(false);
    expect((await sharp(pictures[0]).stats()).channels[0].min).toBeLessThan(100);
  });

  test('of a heavy file is drawn by the bulk scanner, for a key and for a session', async () => {
    const session = await signedIn(service, api.account.id);
    for (const ask of [preview, (scanId) => session.get(`v1/scan/${scanId}/preview`)]) {
      const scanId = await held();
      await editScan(service, scanId, { isHeavy: true });
      expect((await ask(scanId)).body.parts).toHaveLength(1);
    }
  });

  test('is deleted within the hour, and by an erasure', async () => {
    const [expiring, erased] = [await held(), await held()];
    const kept = async () =>
      (await storedKeys(service)).filter((key) =>
        [expiring, erased].some((id) => key === `outputs/${id}/preview`),
      );
    await Promise.all([preview(expiring), preview(erased)]);
    const state = (await stored(expiring)).preview;
    expect([(await kept()).length, state.discardAt < Date.now() + HOUR_MS]).toEqual([2, true]);
    await editScan(service, expiring, { preview: { ...state, discardAt: Date.now() - 1 } });
    await Promise.all([service.sweep(), api.erase(erased)]);
    expect(await kept()).toEqual([]);
  });

  test('of a file that is gone says so, and the scan can still be decided', async () => {
    const scanId = await held();
    await service.operator.files.deleteFile(scanId);
    expect(refusalOf(await preview(scanId))).toBe('410 file_gone');
    expect((await review(scanId, { action: 'block' })).status).toBe(200);
  });
});
