// Puts the texts that were searched together, as one text to hand out.
import { PATH_SEPARATOR } from '../../core/contract/reason-words';
import type { GapReason } from '../../core/contract/vocabulary';
import type { TextAnalysis } from '../../core/report/analysis';
import type { Redaction } from '../../core/report/on-request';
import type { KeptText } from '../engines/text';
import { UNCHECKED } from '../engines/text/redact';
import { asFailure } from '../failure';
import { DOCUMENT_SECONDS } from '../limits';
import type { Sandbox } from '../sandbox/sandbox';
import { checkText, type TextCheck } from '../text';
import { type Part, pathOf, type Tree } from '../tree';

export type BuiltText =
  | { path: string; isComplete: boolean; redacted: Record<string, number>; hiddenCharacters: number }
  | { reason: GapReason };

const inOrder = (part: Part): Part[] => [part, ...part.children.flatMap(inOrder)];

/** A name is the uploader's text too, and must not start a line or hide words. */
const nameOf = (part: Part): string =>
  pathOf(part)
    .join(PATH_SEPARATOR)
    .replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '');

async function redactNames(names: string[], check: TextCheck): Promise<{ names: string[]; counts: object }> {
  const counts = {};
  if (!check.redact || !names.some(Boolean)) return { names, counts };
  // As JSON, so that no finding takes the end of a name with it.
  const { redacted } = await checkText(JSON.stringify(names, null, 1), { ...check, counts });
  return { names: redacted ? JSON.parse(redacted) : names.map((name) => name && `[${UNCHECKED}]`), counts };
}

interface Request {
  analysis: TextAnalysis;
  texts: KeptText[];
  check: TextCheck & { redact: Redaction };
  to: string;
  deadline: AbortSignal;
}

/** Never rejects. */
export async function buildText(
  tree: Tree,
  sandbox: Sandbox,
  { analysis, texts, check, to, deadline }: Request,
): Promise<BuiltText> {
  const unread = analysis.gaps.filter(({ affects }) => affects.includes('secret'));
  if (analysis.status !== 'done' && unread[0]) return { reason: unread[0].reason };

  const byPart = new Map(texts.flatMap((text) => text.parts.map((part) => [part, text] as const)));
  const parts = inOrder(tree.root).filter((part) => byPart.has(part));
  const { names, counts } = await redactNames(parts.map(nameOf), check);
  const kept = parts.map((part) => byPart.get(part) as KeptText);
  const pieces = kept.map(({ path, places }, at) => ({
    path,
    places,
    heading: names[at] ? `==> ${names[at]} <==` : '',
  }));
  try {
    const { redacted } = await sandbox.run(
      'joinTexts',
      { pieces, redaction: check.redact, patterns: check.patterns, to },
      { signal: deadline, seconds: DOCUMENT_SECONDS },
    );
    for (const [type, count] of Object.entries(counts)) redacted[type] = (redacted[type] ?? 0) + count;
    const { [UNCHECKED]: unchecked, ...found } = redacted;
    const hiddenCharacters = kept.reduce((sum, text) => sum + text.hiddenCharacters, 0);
    return { path: to, isComplete: unread.length === 0 && !unchecked, redacted: found, hiddenCharacters };
  } catch (error) {
    return { reason: asFailure(error).reason };
  }
}
