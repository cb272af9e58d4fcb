import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Condition } from '../../core/contract/conditions';
import type { ClientFlags } from '../find-service';
import { onlyOnce } from '../only-once';
import { withExample } from '../operator-command';
import { clientCommand, parsePolicy, parseTypes } from './options';
import type { ScanFlags } from './scanners';

function parseJobs(text: string): number {
  if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError('Give a number from 1 to 99.');
  return Number(text);
}

function parseConditions(text: string, earlier: Condition[] = []): Condition[] {
  const conditions = text.split(/[\s,]+/).filter(Boolean) as Condition[];
  if (conditions.length === 0) throw new InvalidArgumentError('Give conditions, such as pii,trait:macro.');
  return [...new Set([...earlier, ...conditions])];
}

function parseFolder(text: string, earlier?: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give a folder.');
  return onlyOnce(text, earlier);
}

function parseMirror(text: string, earlier?: string): string {
  if (!URL.canParse(text) || !/^https?:\/\/[^\s@?#]+$/.test(text))
    throw new InvalidArgumentError(
      'Give an address with no password or query, such as https://mirror.example.com/clamav.',
    );
  return onlyOnce(text, earlier);
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addScanCommands(program: Command): void {
  const scan = clientCommand(program, 'scan', 'Scan files, folders, URLs or standard input')
    .argument('<target...>', 'a path, an HTTPS URL, or - for standard input')
    .addOption(new Option('--local', 'scan in this process, with no service').conflicts(['url', 'key']))
    .option('--definitions <dir>', 'with --local: use only these ClamAV signature files', parseFolder)
    .option(
      '--mirror <url>',
      "with --local: download the definitions from here, and not from ClamAV's mirror",
      parseMirror,
    )
    .option('--offline', 'with --local: download nothing, and make do with a test signature')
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
      const needsLocal = (['definitions', 'mirror', 'offline'] as const).find((name) => flags[name]);
      if (needsLocal && !flags.local) scan.error(`error: --${needsLocal} needs --local.`);
      if (flags.redact && !flags.text) scan.error('error: --redact needs --text.');
      process.exitCode = await (await import('./run')).scanTargets(targets, flags);
    });
  withExample(
    scan,
    'scangate scan uploads/ report.pdf',
    'scangate scan --local --types virus .',
    "scangate scan --fail-on secret,trait:macro --exclude '*.log' uploads/",
    'tar c src | scangate scan --json -',
  );

  const usage = clientCommand(program, 'usage', "Show the account's plan and its use in this period")
    .option('--json', 'print JSON')
    .action(async (flags: ClientFlags) => (await import('../find-service')).printUsage(flags));
  withExample(usage, 'scangate usage --json');
}
