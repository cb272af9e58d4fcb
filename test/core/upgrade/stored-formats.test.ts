// Records as earlier formats wrote them. Add to these, and never edit one: deployments still hold them.

import { currentPeriod, signingSecrets } from '../../../core/accounts/account';
import { KeyStore } from '../../../core/accounts/key-store';
import { defaultKey } from '../../../core/accounts/keys';
import { AccountStore } from '../../../core/accounts/store';
import { UsageStore } from '../../../core/accounts/usage-store';
import { Table } from '../../../core/aws/table';
import { webhookEventSchema } from '../../../core/contract/responses';
import { decisionOf } from '../../../core/policy/decision';
import { settledAnalyses } from '../../../core/results/cache-entry';
import { CacheStore } from '../../../core/results/cache-store';
import { eventJson, scanJson } from '../../../core/scans/json';
import { ScanStore } from '../../../core/scans/store';
import { upgradeScan } from '../../../core/upgrade/scan';

const SCAN_ID = 'scn_01JAAAAAAAAAAAAAAAAAAAAAAA';
const HASH = 'ab'.repeat(32);
const DEFINITIONS =
  '{"version":"01JBBBBBBBBBBBBBBBBBBBBBBB","date":"2026-12-25T00:00:00.000Z","testOnly":false}';
const VIRUS = `{"status":"done","engine":"ClamAV 1.4.6","definitions":${DEFINITIONS},"signatures":["A","B"]}`;
const IMAGE =
  '{"status":"done","engine":"builtin","categories":[],"confidence":0.01,"framesAnalysed":1,"framesTotal":1}';
const SKIPPED = '{"status":"skipped","reason":"not_applicable"}';
const DISMISSED = '{"signatures":["A"],"categories":[],"toxicLabels":[]}';

const record = (pk, sk, data) => ({ pk, sk, format: 1, revision: 'r', data });

const ITEMS = [
  { pk: 'key#hash', sk: 'key', format: 1, accountId: 'acc_1' },
  { pk: 'usage#acc_1', sk: '2026-12-25', format: 1, used: 3, '2026-12-25': 3, noted: new Set([SCAN_ID]) },
  record(
    'account#acc_1',
    'account',
    `{"id":"acc_1","name":"Acme","createdAt":1798156800000,"disabled":false,"keyHash":"hash","keyCreatedAt":1798156800000,
      "webhookSecret":"new","retiringSecrets":[{"secret":"old","until":1798243200000}],
      "planHistory":[{"at":1798156800000,"plan":"pro","billing":"annual"},{"at":1798156800001,"plan":"free","billing":"monthly"}]}`,
  ),
  record(
    `scan#${SCAN_ID}`,
    'scan',
    `{"id":"${SCAN_ID}","accountId":"acc_1","createdAt":1798156800000,"expiresAt":1805932800000,"periodId":"2026-12-25",
      "mode":"direct","webhookUrl":"https://receiver.example/","webhookDetails":true,"scanTypes":["virus","nsfw"],
      "metadataJson":"{\\"id\\":9007199254740993}","status":"complete","stored":true,"sizeBytes":5,"discardAt":1798243200000,
      "attempts":1,"deferrals":0,"checkAt":1798156830000,"checks":0,
      "result":{"completedAt":1798156800000,"fileHash":"${HASH}","mediaType":"image/png","cached":false,
        "analyses":{"virus":${VIRUS},"nsfw":${IMAGE},"text":${SKIPPED}},"dismissed":${DISMISSED}},
      "events":[{"id":"msg_1","type":"scan.complete","status":"pending","failures":1,"nextAttemptAt":1798156805000,
        "attempts":[{"at":1798156800000,"status":500,"error":null}]}]}`,
  ),
  record(
    `file#acc_1#${HASH}`,
    'file',
    `{"accountId":"acc_1","hash":"${HASH}","mediaType":"image/png","expiresAt":1805932800000,"virus":${VIRUS},"detection":${VIRUS},
      "nsfw":{"settingsKey":"n","analysis":${IMAGE}},"text":{"settingsKey":"t","analysis":${SKIPPED}},"dismissed":${DISMISSED},
      "overrides":[{"at":1798156800000,"scanId":"${SCAN_ID}","verdict":"clean","reason":"Ours"}],
      "retained":{"scanId":"${SCAN_ID}","until":1798243200000,"judgedUnder":"01JBBBBBBBBBBBBBBBBBBBBBBB","rescansLeft":2}}`,
  ),
  {
    ...record(
      'scan#object',
      'scan',
      `{"id":"object","accountId":"acc_guarded_buckets","createdAt":1,"expiresAt":2,"periodId":"unmetered","mode":"bucket",
        "source":{"kind":"bucket","bucket":"uploads","key":"a.zip","version_id":"v"},"filename":"a.zip","policy":{"review":["failed"]},
        "object":{"versionId":"v","etag":"e","tagOwed":true,"tagRequests":1,"eventOwed":"Object Scanned","checkAt":30001,"checks":0},
        "webhookDetails":true,"scanTypes":["virus"],"metadataJson":"{}","status":"complete","stored":false,
        "attempts":1,"deferrals":0,"checkAt":1,"checks":0,"events":[],
        "result":{"completedAt":1,"fileHash":"${HASH}","mediaType":"application/zip","type":"zip","partsTotal":1,"traits":[],"cached":false,
          "analyses":{"virus":{"status":"failed","reason":"encrypted","engine":"ClamAV","gaps":[{"reason":"encrypted","path":["pay.txt"]}]},
            "nsfw":${SKIPPED},"text":${SKIPPED}},"dismissed":{"signatures":[],"categories":[],"toxicLabels":[]}}}`,
    ),
    format: 2,
  },
  { ...record('scan#later', 'scan', '{}'), format: 4 },
  { ...record('file#acc_1#later', 'file', '{}'), format: 4 },
];

const table = new Table(
  {
    send: async ({ input: { Key } }) => ({
      Item: ITEMS.find(({ pk, sk }) => pk === Key.pk && sk === Key.sk),
    }),
  },
  'table',
);

test('an account, its key and its usage open', async () => {
  const { accountId } = await new KeyStore(table).readPointer('hash');
  const account = await new AccountStore(table).read(accountId);
  expect(defaultKey(account)).toMatchObject({ hash: 'hash', scopes: ['scan'] });
  const now = Date.parse('2026-12-25T12:00:00Z');
  expect(currentPeriod(account, now)).toMatchObject({
    plan: 'pro',
    end: Date.parse('2027-01-25'),
    next: { plan: 'free' },
  });
  expect(signingSecrets(account, now)).toEqual(['new', 'old']);
  expect(await new UsageStore(table).read('acc_1', '2026-12-25')).toEqual({
    used: 3,
    byDay: { '2026-12-25': 3 },
  });
});

test('a scan opens, with the event that it has yet to send', async () => {
  const scan = await new ScanStore(table).read(SCAN_ID);
  expect(scanJson(scan, false)).toContain('"metadata":{"id":9007199254740993}');
  expect(webhookEventSchema.parse(JSON.parse(eventJson(scan, scan.events[0], scan.result)))).toMatchObject({
    verdict: 'infected',
    virus: { signature: 'B' },
    details: {
      filename: null,
      source: { kind: 'upload' },
      created_at: '2026-12-25T00:00:00.000Z',
      webhook: { status: 'pending', attempts: 1 },
    },
  });
});

test("a guarded object's scan keeps its decision, and its pending tag and event", async () => {
  const scan = await new ScanStore(table).read('object');
  expect(scan.object).toMatchObject({ isTagPending: true, pendingEvent: 'Object Scanned' });
  expect(decisionOf(scan)).toMatchObject({
    action: 'review',
    reasons: [{ condition: 'failed:encrypted', path: ['pay.txt'] }],
  });
});

test.each([
  [{ allow_types: ['zip'] }, 'allow'],
  [{ allow_types: ['zip'], review: ['trait'] }, 'review'],
  [{ allow_types: ['zip'], block: ['trait:name_mismatch'] }, 'block'],
])('a scan of a misnamed file under %j keeps the decision %s', (policy, action) => {
  const stored = JSON.parse(ITEMS.find(({ pk }) => pk === 'scan#object').data);
  stored.result.analyses.virus = JSON.parse(SKIPPED);
  expect(decisionOf(upgradeScan({ ...stored, filename: 'a.pdf', policy })).action).toBe(action);
});

test("a file's override opens, and its cached results are not reused", async () => {
  const file = await new CacheStore(table).read({ accountId: 'acc_1', hash: HASH });
  const keys = { definitionsVersion: '01JBBBBBBBBBBBBBBBBBBBBBBB', engineVersion: 'e', nsfw: 'n', text: 't' };
  expect(settledAnalyses(file, { scanTypes: ['virus', 'nsfw'], requested: [] }, keys)).toEqual({});
  expect(file.detection.findings.map(({ name }) => name)).toEqual(['A', 'B']);
  expect(file.dismissed).toEqual(['malware:A']);
});

test('a record of a later format is refused, not misread', async () => {
  await expect(new ScanStore(table).read('later')).rejects.toThrow('format 4');
  await expect(new CacheStore(table).read({ accountId: 'acc_1', hash: 'later' })).rejects.toThrow('format 4');
});
