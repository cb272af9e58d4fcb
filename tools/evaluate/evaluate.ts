import { Command, Option } from 'commander';
import { startContentServices } from '../aws-stub/content-services';
import { boundFigures } from './bounds';
import { copyFigures, hiddenTextFigures } from './copies';
import { documentFigures, savedDocumentFigures } from './documents';
import { expectedFigures } from './expected';
import { falseAlarmFigures } from './false-alarms';
import { growthFigures } from './growth';
import { nameFigures } from './names';
import { ocrFigures, ocrSpeedFigures } from './ocr';
import { ocrPeerFigures } from './ocr-peer';
import { ordinaryFigures } from './ordinary';
import { packageFigures } from './packages';
import { piiFigures } from './pii';
import { plantedFigures } from './planted';
import { speedFigures } from './speed';
import { type Subject, type SubjectOptions, startSubject } from './subject';
import type { Figure } from './tally';
import { toxicityFigures } from './toxicity';

type Measure = (folder: string) => AsyncIterable<Figure>;

const withSubject = (
  measure: (subject: Subject, folder: string) => AsyncIterable<Figure>,
  options: SubjectOptions = {},
): Measure =>
  async function* (folder) {
    const subject = startSubject(options);
    try {
      yield* measure(subject, folder);
    } finally {
      await subject.stop();
    }
  };

const onLinux = (measure: Measure): Measure =>
  async function* (folder) {
    if (process.platform === 'linux') yield* measure(folder);
    else yield { name: 'Speed and memory', value: 'measured on Linux only' };
  };

/** The stub answers within AWS's limits and finds nothing, so this shows what the budgets cost. */
const withAwsStub = (measure: Measure): Measure =>
  async function* (folder) {
    const stub = await startContentServices();
    Object.assign(process.env, stub.env, {
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_REGION: 'us-east-1',
    });
    try {
      yield* measure(folder);
    } finally {
      await stub.stop();
    }
  };

const MEASURES = {
  expected: withSubject(expectedFigures, { model: true }),
  ordinary: withSubject(ordinaryFigures, { model: true }),
  'ordinary-aws': withAwsStub(withSubject(ordinaryFigures, { model: true, engine: 'aws' })),
  copies: withSubject(copyFigures),
  'hidden-text': withSubject(hiddenTextFigures),
  toxicity: toxicityFigures,
  pii: withSubject(piiFigures),
  names: nameFigures,
  'false-alarms': withSubject(falseAlarmFigures),
  planted: withSubject(plantedFigures),
  documents: withSubject(documentFigures),
  'saved-documents': withSubject(savedDocumentFigures),
  packages: withSubject(packageFigures, { model: true }),
  ocr: withSubject(ocrFigures),
  'ocr-peer': ocrPeerFigures,
  bounds: onLinux(boundFigures),
  'ocr-speed': onLinux(ocrSpeedFigures),
  growth: onLinux(growthFigures),
  speed: onLinux(speedFigures),
};

async function evaluate(folder: string, { only }: { only?: string[] }): Promise<void> {
  for (const [measureName, measure] of Object.entries(MEASURES)) {
    if (only && !only.includes(measureName)) continue;
    for await (const { name, value, isMet } of measure(folder)) {
      const mark = isMet === undefined ? '' : isMet ? 'met' : 'MISSED';
      console.log(`${mark.padEnd(7)}${name}: ${value}`);
      if (isMet === false) process.exitCode = 1;
    }
  }
}

new Command('npm run evaluate --')
  .description('Measures what the readers and the built-in engines find. Exits with 1 if a target is missed.')
  .argument('<data-folder>', 'inspect/engines/text/model/README.md lists its files')
  .addOption(new Option('--only <measures...>', 'run only these').choices(Object.keys(MEASURES)))
  .action(evaluate)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
