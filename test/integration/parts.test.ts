import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ANALYSIS_NAMES,
  FINDING_KINDS,
  GAP_REASONS,
  isClean,
  PII_TYPES,
  Scangate,
  SECRET_TYPES,
} from '../../client';
import { checksOf } from '../conformance/support/openapi-check';
import { numbered, sevenZip, zip } from '../support/archives';
import { callerOf } from '../support/caller';
import { eml, pdfWith } from '../support/carriers';
import { djvu } from '../support/content-samples';
import { eicar } from '../support/eicar';
import { startService } from '../support/service';
import { MARKER_NAME, marker, writeMarkerSignature } from '../support/signatures';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const CARD = '4111 1111 1111 1111';

let web;
let service;
let document;
let api;
let client;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({ signatures: writeMarkerSignature, allowPrivateUrls: true });
  document = await (await fetch(`${service.baseUrl}/openapi.json`)).json();
  api = callerOf(service.baseUrl, service.api.apiKey, checksOf(document).answer);
  client = new Scangate({ baseUrl: service.baseUrl, apiKey: api.apiKey });
});
afterAll(async () => {
  web.stop();
  await service.stop();
});

const malwareAt = (...path) => ({ kind: 'malware', name: MARKER_NAME, path, count: 1 });
let made = 0;
const lockedZip = () => sevenZip('zip', [{ 'pay.txt': `Payment ${++made}` }, '-psecret']);

/** A page of text that is read, beside a DjVu document that is not. */
const partlyReadable = () => zip({ 'a.txt': `Good day ${++made}`, 'scan.djvu': djvu() });

test('an infected zip names its member in the reply, a later GET, the webhook and a cache hit', async () => {
  const bytes = zip({ 'fine.bin': Buffer.from([0, 1, 2]), 'docs/a.com': marker() });
  const expected = { type: 'zip', parts_total: 2, findings: [malwareAt('docs/a.com')], gaps: [] };
  const receiver = web.receiver();
  const { body } = await api.postFile(bytes, { webhook_url: receiver.url });
  expect(body).toMatchObject({ verdict: 'infected', details: { ...expected, cached: false } });
  expect((await api.get(body.scan_id)).body.details).toMatchObject(expected);
  expect((await waitFor(() => receiver.deliveries[0])).event.details).toMatchObject(expected);
  expect((await api.postFile(bytes)).body.details).toMatchObject({ ...expected, cached: true });
});

test('a path leads through a mail, a PDF and a zip', async () => {
  const { details } = await api.scan(
    eml({ 'invoice.pdf': pdfWith({ 'b.zip': zip({ 'a.com': marker() }) }) }),
  );
  expect(details).toMatchObject({ type: 'eml', findings: [malwareAt('invoice.pdf', 'b.zip', 'a.com')] });
});

test('an override takes its finding out of the list, now and in later scans, and leaves the others', async () => {
  const bytes = zip({ 'a.com': marker(), 'b.txt': 'Write to sam@example.com today.' });
  const email = { kind: 'pii', name: 'EMAIL', path: ['b.txt'], count: 1 };
  const { scan_id, details } = await api.scan(bytes);
  expect(details.findings).toEqual([malwareAt('a.com'), email]);
  expect((await service.cli('verdict', 'override', scan_id, 'clean', '--reason', 'Ours')).code).toBe(0);
  for (const scan of [(await api.get(scan_id)).body, await api.scan(bytes)])
    expect(scan).toMatchObject({ verdict: 'clean', details: { findings: [email] } });
});

test('a card in a base64 mail is found with its path, and its offsets count in that part', async () => {
  const body = `Please charge my card ${CARD} today.`;
  const scan = await api.scan(eml({}, { body }));
  const name = 'CREDIT_DEBIT_NUMBER';
  expect(scan.details).toMatchObject({
    findings: [{ kind: 'pii', name, path: ['body.txt'], count: 1 }],
    analyses: { text: { complete: true, pii_counts: { [name]: 1 } } },
  });
  expect(scan.text.pii.entities).toMatchObject([{ type: name, path: ['body.txt'] }]);
  const [{ beginOffset, endOffset }] = scan.text.pii.entities;
  expect(body.slice(beginOffset, endOffset)).toBe(CARD);
  expect(JSON.stringify(scan)).not.toContain(CARD);
});

test('120 addresses do not hide one card', async () => {
  const members = { ...numbered(120, (at) => `Write to sam${at}@example.com.`), 'z.txt': `Card ${CARD}` };
  const { text, details } = await api.scan(zip(members));
  expect(details.analyses.text.pii_counts).toEqual({ EMAIL: 120, CREDIT_DEBIT_NUMBER: 1 });
  for (const list of [details.findings, text.pii.entities]) {
    expect(list).toHaveLength(100);
    expect(list.map(({ path }) => path)).toContainEqual(['z.txt']);
  }
});

test('the OpenAPI document describes the members, and names the closed sets', () => {
  const { Analyses, Details, FindingKind, GapReason, AnalysisName, PiiType, SecretType } =
    document.components.schemas;
  expect([FindingKind, GapReason, AnalysisName, PiiType, SecretType].map((schema) => schema.enum)).toEqual([
    FINDING_KINDS,
    GAP_REASONS,
    ANALYSIS_NAMES,
    PII_TYPES,
    SECRET_TYPES,
  ]);
  const { type, parts_total, findings, traits, gaps } = Details.properties;
  const { complete, pii_counts } = Analyses.properties.text.properties;
  for (const member of [type, parts_total, findings, traits, gaps, complete, pii_counts])
    expect(member.description).toContain('release 0.1.0');
});

describe('the client', () => {
  test('does not call a file clean for an analysis that has a gap', async () => {
    const result = await client.scan(partlyReadable());
    expect(result.details.analyses.text).toMatchObject({ status: 'done', complete: false });
    expect([isClean(result), isClean(result, ['virus', 'text'])]).toEqual([true, false]);
  });

  test('says which part was locked', async () => {
    const error = await client.scan(zip({ 'inner.zip': await lockedZip() })).catch((thrown) => thrown);
    expect(error.gaps).toContainEqual({
      analysis: 'virus',
      reason: 'encrypted',
      path: ['inner.zip', 'pay.txt'],
      affects: ['malware', 'trait'],
    });
  });
});

describe('the command line', () => {
  async function scan(name, bytes, ...flags) {
    const path = join(service.dataDir, name);
    writeFileSync(path, bytes);
    const { code, stdout } = await service.cli('scan', path, ...flags);
    return [code, stdout.replace(`${service.dataDir}/`, '')];
  }

  test('names the infected member', async () => {
    expect(await scan('photos.zip', zip({ 'a.com': eicar() }))).toEqual([
      1,
      'photos.zip: INFECTED: Eicar-Test-Signature in photos.zip › a.com (traits: archive)\n',
    ]);
  });

  test("keeps a member's name as text", async () => {
    const [, line] = await scan(
      'odd.pdf',
      pdfWith({ '\x1b[2J\u202e\nb: clean': marker() }),
      '--types',
      'virus',
    );
    expect(line).toBe(
      `odd.pdf: INFECTED: ${MARKER_NAME} in odd.pdf › \\u001b[2J\\u202e\\u000ab\\u003a clean (traits: embedded_file)\n`,
    );
  });

  test('says what was not checked, and still exits with 0', async () => {
    expect(await scan('notes.zip', partlyReadable())).toEqual([
      0,
      'notes.zip: clean (traits: archive; not checked for images or text: notes.zip › scan.djvu, because it uses a format that cannot be read)\n',
    ]);
  });

  test('says which part was locked, in the line and in JSON', async () => {
    const bytes = await lockedZip();
    expect(await scan('locked.zip', bytes, '--types', 'virus')).toEqual([
      2,
      'locked.zip: NOT SCANNED. The file could not be checked: encrypted ' +
        '(not checked for malware: locked.zip › pay.txt, because it is locked with a password or key; traits: archive)\n',
    ]);
    const [, json] = await scan('locked.zip', bytes, '--types', 'virus', '--json');
    expect(JSON.parse(json)).toMatchObject({
      verdict: 'failed',
      error: 'The file could not be checked: encrypted',
      gaps: [{ analysis: 'virus', reason: 'encrypted', path: ['pay.txt'] }],
    });
  });
});
