// A text in, a result out. A string needs no parser, so unlike a file it is read in this process.

import type { TextAnalysis } from '../core/report/analysis';
import { skipped } from '../core/report/analysis';
import type { Redaction } from '../core/report/on-request';
import { Coverage, failedAnalysis, type Source } from './engines/coverage';
import { NO_PAID_ANSWERS } from './engines/paid-call';
import {
  concludeText,
  passSettings,
  type TextEngine,
  type TextSource,
  textEngine,
  textToJudge,
  withRequest,
} from './engines/text/conclude';
import { redact, uncheckedIn } from './engines/text/redact';
import { SeenText } from './engines/text/seen-text';
import { judge, TextPass } from './engines/text/text-pass';
import type { Telemetry } from './telemetry';
import type { Part, Tree } from './tree';

/** API Gateway waits 29 seconds. */
const CHECK_SECONDS = 20;
/** The model is not called again after this, so that its last call ends in time. */
const LAST_CALL_SECONDS = 10;

const PLAIN_TEXT: Source['identity'] = {
  type: 'text',
  mediaType: 'text/plain',
  format: 0,
  canUnpack: false,
  hasTraits: false,
  hasText: true,
  hasPictures: false,
  canRebuild: false,
};

export interface TextCheck extends Omit<TextEngine, 'name'> {
  telemetry: Telemetry;
  redact?: Redaction;
  /** Is told how many values of each type were replaced. */
  counts?: Record<string, number>;
}

/** Never rejects. A failed analysis comes without `redacted`, as Comprehend might have found more to hide. */
export async function checkText(
  text: string,
  check: TextCheck,
): Promise<{ analysis: TextAnalysis; redacted?: string }> {
  if (check.settings.engine === 'off')
    return {
      analysis: skipped('engine_off'),
      redacted: check.redact ? redact(text, [], check.redact, check.patterns, check.counts) : undefined,
    };
  const engine = withRequest(textEngine(check), check.requested);
  const deadline = AbortSignal.timeout(CHECK_SECONDS * 1000);
  const context = { telemetry: check.telemetry, paid: NO_PAID_ANSWERS, deadline };
  const root: Part = { level: 0, role: 'part', file: { path: '', sizeBytes: 0 }, digest: '', children: [] };
  const tree: Tree = { root, parts: [root], partsTotal: 0, gaps: [], isOverBudget: false };
  const coverage = new Coverage('text', { tree, deadline, stopAt: Date.now() + LAST_CALL_SECONDS * 1000 });
  try {
    const pass = new TextPass({ source: 0, firstPassage: 0, ...passSettings(engine) });
    pass.write(text);
    const reading = pass.end();
    const judged = judge(textToJudge(engine, reading));
    const seen = new SeenText();
    if (engine.findsHidden) seen.write(text);
    const source: TextSource = {
      copies: [root],
      identity: PLAIN_TEXT,
      passageCount: reading.passageCount,
      ...seen.end(),
    };
    const { analysis, entities, searched } = await concludeText(
      engine,
      { sources: [source], reading, judged, coverage },
      context,
    );
    if (!check.redact) return { analysis };
    const places = [...entities, ...uncheckedIn({ source: 0, ...reading }, searched, check.redact)];
    return { analysis, redacted: redact(text, places, check.redact, check.patterns, check.counts) };
  } catch (error) {
    return { analysis: failedAnalysis('text', error, engine.name, context) };
  }
}
