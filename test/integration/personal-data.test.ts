// Names, addresses and an operator's own patterns, from the request to the result.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { customPatterns as compilePatterns } from '../../lib/custom-patterns';
import { resolveSettings } from '../../lib/settings';
import { prose } from '../support/content-samples';
import { runCli, startService } from '../support/service';
import { ADDRESS, NAME, standInForModel, stubTransformer } from '../support/text-model';

const scratch = mkdtempSync(join(tmpdir(), 'scangate-personal-'));
const customPatterns = [
  { name: 'staff_id', regex: 'E-\\d{6}' },
  { name: 'CASE', regex: '\\b\\d{5}\\b', near: ['case no', 'Aktenzeichen'] },
];
let service;
let undo;
const asked = [];

beforeAll(async () => {
  service = await startService({
    expectsTextModel: true,
    props: { customPatterns },
    environment: () => ({ MODEL_DIR: undefined, ONNX_RUNTIME_DIR: scratch }),
  });
  undo = standInForModel(
    service,
    (request) => {
      asked.push(...(request.namesIn ?? []));
      return stubTransformer(request);
    },
    compilePatterns(resolveSettings({ customPatterns })),
  );
});
afterAll(async () => {
  undo();
  await service.stop();
  rmSync(scratch, { recursive: true });
});

const check = async (text, fields = {}) =>
  (await service.api.postJson({ text, ...fields }, { path: '/v1/text' })).body;
const reasonsOf = ({ decision }) => [decision.action, ...decision.reasons.map(({ condition }) => condition)];

describe('names and addresses', () => {
  const letter = `Dear ${NAME}, your parcel is on its way to ${ADDRESS}.`;

  test('are searched for only when they are listed, whatever the cache holds', async () => {
    const decided = async (policy) => reasonsOf(await service.api.scan(letter, { policy }));
    expect(await decided({ block: ['pii'] })).toEqual(['allow']);
    expect(asked).toEqual([]);
    expect(await decided({ block: ['pii:NAME'] })).toEqual(['block', 'pii:NAME']);
    expect(await decided({ review: ['pii:ADDRESS'] })).toEqual(['review', 'pii:ADDRESS']);
    expect(await decided({ block: ['pii'] })).toEqual(['allow']);
  });

  test('are redacted as they were written', async () => {
    const json = JSON.stringify({ note: letter }).replace('Maren ', 'M\\u0061ren%20');
    expect((await check(json, { redact: ['pii:NAME'] })).redacted).toBe(
      JSON.stringify({ note: letter.replace(NAME, '[NAME]') }),
    );
    expect((await check(letter, { redact: true })).redacted).toBe(letter);
  });

  test('are found after 200 KB, and past their budget is a gap for them alone', async () => {
    const policy = { block: ['pii:NAME'] };
    expect(reasonsOf(await service.api.scan(`${prose(200_000)} ${letter}`, { policy }))).toEqual([
      'block',
      'pii:NAME',
    ]);
    const long = `${prose(600_000)} ${letter}`;
    expect(await service.api.scan(long, { policy })).toMatchObject({
      decision: { action: 'review' },
      details: { gaps: [{ reason: 'budget', affects: ['pii:NAME'] }] },
    });
    expect(reasonsOf(await service.api.scan(long, { policy: { block: ['pii'] } }))).toEqual(['allow']);
  });

  test('are not passed through where the model did not look', async () => {
    const restore = standInForModel(service, ({ namesIn, passages }) => {
      if (namesIn) throw new Error('Out of order');
      return stubTransformer({ passages });
    });
    const answer = await check(letter, { redact: ['pii:NAME'], policy: { block: ['pii:NAME'] } });
    restore();
    expect(answer).toEqual({ error: 'Scan engine unavailable' });
  });
});

describe('custom patterns', () => {
  test('are types like any other, in a file and in a text', async () => {
    const policy = { block: ['pii:CUSTOM_STAFF_ID'], review: ['pii'] };
    const text =
      'Badge E-20\u200b4711, Case No. 55012. The lorry, which was loaded at the depot early on Monday, weighs 18500 kg.';
    const expected = ['block', 'pii:CUSTOM_STAFF_ID', 'pii:CUSTOM_CASE'];
    expect(reasonsOf(await service.api.scan(text, { policy }))).toEqual(expected);
    const answer = await check(text, { policy, redact: ['pii'] });
    expect(reasonsOf(answer)).toEqual(expected);
    expect(answer.redacted).toMatch(/^Badge \[CUSTOM_STAFF_ID], Case No. \[CUSTOM_CASE]\. .* 18500 kg.$/);
  });

  test('count under a heading, however far below', async () => {
    const table = `weight;Aktenzeichen\n${'heavy, and still to be weighed at the depot;55012\n'.repeat(50)}`;
    expect((await check(table, { redact: true })).redacted).not.toContain('55012');
  });

  test('that the service does not have are refused in a policy', async () => {
    expect((await check('Hello', { policy: { block: ['pii:CUSTOM_OTHER'] } })).error).toContain(
      'CUSTOM_OTHER',
    );
  });

  test('stop `serve` if one is invalid', async () => {
    const file = join(scratch, 'patterns.json');
    writeFileSync(file, JSON.stringify([{ name: 'ID', regex: 'x?' }]));
    const { code, stderr } = await runCli(['serve', '--patterns', file, '--data-dir', join(scratch, 'data')]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('pattern "ID" matches the empty text')]);
  });
});

test('one policy serves files and texts', async () => {
  const policy = { allow_types: ['pdf'], block: ['trait:macro', 'nsfw', 'secret'] };
  expect(reasonsOf(await check('Good morning', { policy }))).toEqual(['allow']);
  expect(reasonsOf(await check('DB_PASSWORD=hunter22', { policy }))).toEqual(['block', 'secret:PASSWORD']);
});
