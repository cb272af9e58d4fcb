import type { Policy } from '../contract/policy';
import type { TextCheck } from '../contract/text';
import { decide } from '../policy/decision';
import { type DoneTextAnalysis, skipped } from '../report/analysis';
import { describeLists } from '../scans/details';
import { doneTextResult } from '../scans/json';

/** The answer of `/v1/text`. A policy judges the text as it would a file of the same bytes, whatever types it allows. */
export function textCheck(
  analysis: DoneTextAnalysis,
  { policy, sizeBytes }: { policy?: Policy; sizeBytes: number },
  withDetails: boolean,
): TextCheck {
  const analyses = { virus: skipped('not_selected'), nsfw: skipped('not_selected'), text: analysis };
  const result = { type: 'text', mediaType: 'text/plain', traits: [], analyses, dismissed: [] };
  const text = doneTextResult(analysis);
  return {
    verdict: text.clean ? 'clean' : 'toxic',
    text,
    decision:
      policy && decide({ ...policy, allow_types: undefined }, { filename: 'The message', sizeBytes }, result),
    ...(withDetails && {
      ...describeLists(analyses),
      language: analysis.language ?? null,
      engine: analysis.engine,
      model: analysis.model ?? null,
      notes: analysis.notes ?? [],
    }),
  };
}
