import type { GapReason } from '../../../core/contract/vocabulary';
import type { Ocr } from '../../engines/ocr';
import { SeenText } from '../../engines/text/seen-text';
import { judge, TextPass } from '../../engines/text/text-pass';
import { outOfTime, reportOf } from '../../failure';
import type { TextWriter } from '../../formats/format';
import type { FailureReport, Jobs } from '../protocol';
import { formatAt, openFile } from './identify';

export const readText: Jobs['readText'] = async ({
  file,
  format,
  stopAt,
  ocr: request,
  findsHidden = false,
  transcript,
  ...options
}) => {
  const pass = new TextPass(options);
  const gaps = new Set<GapReason>();
  let ocr: Ocr | undefined;
  const seen = findsHidden || transcript ? new SeenText(transcript) : undefined;
  async function startOcr(): Promise<Ocr> {
    ocr ??= new (await import('../../engines/ocr')).Ocr({ ...request, stopAt }, text);
    return ocr;
  }
  const text: TextWriter = {
    findsHidden,
    noteHidden: (piece) => seen?.noteHidden(piece),
    write(piece, isSeen) {
      if (Date.now() > stopAt) throw outOfTime();
      pass.write(piece);
      seen?.write(piece, isSeen);
    },
    search(piece) {
      if (Date.now() > stopAt) throw outOfTime();
      pass.side.write(piece);
    },
    recognise: async (picture, layer) => (await startOcr()).read(picture, layer),
    transcribe: async (picture) => (await startOcr()).transcribe(picture),
    gap: (reason) => void gaps.add(reason),
  };
  let failure: FailureReport | undefined;
  try {
    await formatAt(format).readText?.(openFile(file), text);
  } catch (error) {
    failure = reportOf(error, 'The document is damaged, so its text could not be read.');
  }
  const hidden = seen?.end() ?? { hiddenCharacters: 0, hasHiddenText: false };
  return { ...pass.end(), ...hidden, gaps: [...gaps], failure, pagesRecognised: ocr?.pagesRead ?? 0 };
};

export const judgeText: Jobs['judgeText'] = async (text) => judge(text);

export async function warmText(): Promise<void> {
  const pass = new TextPass({ source: 0, firstPassage: 0, passagesWanted: 0 });
  pass.write('A sentence that is long enough to load every table. '.repeat(8));
  const { ranked } = pass.end();
  judge({ worst: ranked.toxicity, spread: ranked.sentiment, words: 1, threshold: 1 });
}
