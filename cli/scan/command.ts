import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Condition } from '../../core/contract/conditions';
import { SCAN_TYPES, type ScanType } from '../../core/contract/vocabulary';
import type { ClientFlags } from '../find-service';
import { onlyOnce } from '../only-once';
import { withExample } from '../operator-command';
import type { ScanFlags } from './run';

function parseJobs(text: string): number {
  if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError('Give a number from 1 to 99.');
  return Number(text);
}

function parseTypes(text: string): ScanType[] {
  const types = text.split(',').map((type) => type.trim()) as ScanType[];
  if (!types.every((type) => SCAN_TYPES.includes(type)))
    throw new InvalidArgumentError('Give virus, nsfw or virus,nsfw.');
  return types;
}

function parseConditions(text: string, earlier: Condition[] = []): Condition[] {
  const conditions = text.split(/[\s,]+/).filter(Boolean) as Condition[];
  if (conditions.length === 0) throw new InvalidArgumentError('Give conditions, such as pii,trait:macro.');
  return [...new Set([...earlier, ...conditions])];
}

/** An unset shell variable must not turn the policy off. */
function parsePolicy(text: string, earlier?: string): string {
  if (text.trim() === '') throw new InvalidArgumentError("Give a policy's name, a JSON file, or JSON.");
  return onlyOnce(text, earlier);
}

function parseFolder(text: string, earlier?: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give a folder.');
  return onlyOnce(text, earlier);
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const clientCommand = (program: Command, usage: string, description: string): Command =>
  program
    .command(usage)
    .description(description)
    .option('--url <url>', "the service's base URL (also SCANGATE_URL)")
    .option('--key <key>', 'the API key (also SCANGATE_API_KEY)')
    .option(
      '--data-dir <dir>',
      'without a URL, call the local service that runs on this folder',
      '.scangate',
    );

export function addScanCommands(program: Command): void {
  const scan = clientCommand(program, 'scan', 'Scan files, folders, URLs or standard input')
    .argument('<target...>', 'a path, an HTTPS URL, or - for standard input')
    .option(
      '--policy <name|file|json>',
      "decide by one of the service's policies, or by your own",
      parsePolicy,
    )
    .addOption(
      new Option(
        '--fail-on <conditions>',
        'short for a policy that blocks these, such as pii,secret,trait:macro',
      )
        .argParser(parseConditions)
        .conflicts('policy'),
    )
    .option(
      '--safe-copies <dir>',
      'save a safe copy of each picture and document in this folder',
      parseFolder,
    )
    .option('--text <dir>', "save each file's visible text in this folder", parseFolder)
    .option('--redact <conditions>', 'replace these in that text, such as pii,secret', parseConditions)
    .option('--exclude <glob>', 'leave out matching files and folders; can be repeated', collect)
    .option(
      '--types <types>',
      'virus, nsfw (images and text), or both with a comma (default: both)',
      parseTypes,
    )
    .option('--stdin-filename <name>', 'the name to record for standard input')
    .option('--jobs <number>', 'how many files to scan at once', parseJobs, 4)
    .option('--json', 'print one JSON object a line')
    .addHelpText(
      'after',
      '\nExit code: 1 if anything was found (with a policy: blocked, or held for review),\n' +
        'else 2 if anything could not be scanned, else 0.',
    )
    .action(async (targets: string[], flags: ScanFlags) => {
      if (flags.redact && !flags.text) scan.error('error: --redact needs --text.');
      process.exitCode = await (await import('./run')).scanTargets(targets, flags);
    });
  withExample(
    scan,
    'scangate scan uploads/ report.pdf',
    "scangate scan --fail-on secret,trait:macro --exclude '*.log' uploads/",
    'tar c src | scangate scan --json -',
  );

  const usage = clientCommand(program, 'usage', "Show the account's plan and its use in this period")
    .option('--json', 'print JSON')
    .action(async (flags: ClientFlags) => (await import('../find-service')).printUsage(flags));
  withExample(usage, 'scangate usage --json');
}
