import fc from 'fast-check';
import { failed, skipped } from '../../core/report/analysis';

export const SEEDED = { seed: 20_260_101, numRuns: 500 };

const found = (kind, names) => names.map((name) => ({ kind, name, path: [], count: 1 }));

export const LOCKED = { reason: 'encrypted', path: ['locked'], affects: ['malware', 'trait'], fails: true };

export const virusUnder = (version, signatures = [], more = {}) => ({
  status: 'done',
  engine: 'ClamAV',
  definitions: { version, date: '2026-01-01T00:00:00.000Z', testOnly: false },
  findings: found('malware', signatures),
  gaps: [],
  ...more,
});

export const image = (categories = []) => ({
  status: 'done',
  engine: 'builtin',
  findings: found('nsfw', categories),
  gaps: [],
  confidence: 0.5,
  framesAnalysed: 1,
  framesTotal: 1,
});

export const text = (labels = []) => ({
  status: 'done',
  engine: 'builtin',
  findings: [...found('toxic', labels), ...found('pii', ['EMAIL'])],
  gaps: [],
  toxicity: 0.5,
  pii: { entities: [{ type: 'EMAIL', score: 1, beginOffset: 0, endOffset: 5 }], count: 1 },
  sentiment: { dominant: 'NEGATIVE', scores: { positive: 0, negative: 1, neutral: 0, mixed: 0 } },
  charactersRead: 5,
  charactersSent: 0,
});

export const analysesOf = (given = {}) => ({
  virus: virusUnder('v1'),
  nsfw: skipped('not_applicable'),
  text: skipped('not_applicable'),
  ...given,
});

export const HASH = 'a'.repeat(64);

export const resultOf = (given = {}) => ({
  completedAt: 1000,
  fileHash: HASH,
  mediaType: 'text/plain',
  cached: false,
  analyses: analysesOf(given),
  dismissed: [],
});

export const scanOf = (given = {}) => ({
  id: 'scn_01JAAAAAAAAAAAAAAAAAAAAAAA',
  accountId: 'acc_1',
  createdAt: 0,
  expiresAt: 10 ** 12,
  periodId: '1970-01-01',
  mode: 'direct',
  webhookDetails: false,
  scanTypes: ['virus', 'nsfw'],
  metadataJson: '{}',
  status: 'pending',
  stored: true,
  ...{ attempts: 0, deferrals: 0, checkAt: 0, checks: 0, events: [] },
  ...given,
});

const notDone = (name) => [
  skipped('not_selected'),
  failed(name, 'encrypted'),
  failed(name, 'engine_unavailable'),
];

export const anyAnalyses = fc.record({
  virus: fc.constantFrom(
    ...notDone('virus'),
    virusUnder('v1'),
    virusUnder('v1', ['A']),
    virusUnder('v1', ['A', 'B']),
    virusUnder('v1', ['A'], { gaps: [LOCKED] }),
  ),
  nsfw: fc.constantFrom(...notDone('nsfw'), image(), image(['suggestive'])),
  text: fc.constantFrom(...notDone('text'), text(), text(['INSULT'])),
});
