// What a reviewer is shown of a file: pictures that the sandbox drew, and plain text. Never the uploader's bytes.

import type { PreviewPart } from '../../core/contract/review';
import { type ContentContext, Coverage } from '../engines/coverage';
import { analyseText, type TextKeeper } from '../engines/text';
import type { TextEngine } from '../engines/text/conclude';
import { type Part, pathOf, type Tree } from '../tree';
import { PREVIEW_LIMITS } from './limits';

export type DrawnPart = Omit<PreviewPart, 'is_flagged'>;

const canBeShown = ({ role, identity }: Part) =>
  role === 'part' && (identity?.hasText || identity?.hasPictures);

/** A reason may be about an archive as a whole, and its first members then stand for it. */
function partsAt({ parts }: Tree, paths: string[][]): Part[] {
  const keys = parts.filter(canBeShown).map((part) => ({ part, key: JSON.stringify(pathOf(part)) }));
  const chosen = [...new Set(paths.map((path) => JSON.stringify(path)))].map((wanted) => {
    const own = keys.filter(({ key }) => key === wanted);
    return own.length > 0 ? own : keys.filter(({ key }) => key.startsWith(wanted.slice(0, -1)));
  });
  const firstsFirst = [...chosen.flatMap((each) => each.slice(0, 1)), ...chosen.flat()];
  return [...new Set(firstsFirst.map(({ part }) => part))].slice(0, PREVIEW_LIMITS.parts);
}

/** A part that cannot be read is left out. */
export async function previewParts(
  paths: string[][],
  engine: TextEngine,
  whole: ContentContext,
): Promise<DrawnPart[]> {
  const shown: DrawnPart[] = [];
  let picturesLeft: number = PREVIEW_LIMITS.pictures;
  for (const part of partsAt(whole.tree, paths)) {
    const context = { ...whole, tree: { ...whole.tree, parts: [part] } };
    const coverage = new Coverage('nsfw', context);
    const [source] = picturesLeft > 0 ? coverage.sources() : [];
    const most = Math.min(picturesLeft, PREVIEW_LIMITS.pages);
    const drawn =
      source &&
      (await coverage
        .read(source, (request, limit) => context.sandbox.run('drawPreview', { ...request, most }, limit))
        .catch(() => undefined));
    const keeper: TextKeeper = { redaction: false, texts: [] };
    await analyseText(engine, context, keeper).catch(() => {});
    const [kept] = keeper.texts;
    const request = kept && { path: kept.path, places: [...kept.places, ...kept.toxicPlaces] };
    const text = request
      ? await context.sandbox.run('cutExcerpts', request, { signal: context.deadline })
      : [];
    const pictures = drawn?.pictures ?? [];
    picturesLeft -= pictures.length;
    if (pictures.length + text.length > 0) shown.push({ path: pathOf(part), pictures, text });
  }
  return shown;
}
