import { readdirSync } from 'node:fs';
import { benchClamdProtocol, benchFolder } from './adapters';
import { benchRealFiles } from './real-files';
import './quiet';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { benchApiBundle } from './api-bundle';
import { benchBacklog } from './backlog';
import { benchChatMessages } from './chat-messages';
import { benchCold } from './cold-scanner';
import { benchWarm } from './direct-uploads';
import { benchEverythingOn } from './everything-on';
import { benchLarge } from './large-uploads';
import { benchLargeZip, benchZip } from './many-members';
import { duration } from './report';
import { type Rig, startService } from './rig';
import { benchScanSearch } from './scan-search';
import { msOf } from './statistics';
import { benchStoredScans } from './stored-scans';
import { cachedSyntheticDefinitions } from './synthetic-definitions';
import { benchTraits } from './traits';

/** In this order, a section mostly finds the scanner on the set that it needs. */
const SECTIONS = {
  cold: benchCold,
  warm: benchWarm,
  everything: benchEverythingOn,
  real: benchRealFiles,
  clamd: benchClamdProtocol,
  folder: benchFolder,
  zip: benchZip,
  large: benchLarge,
  'large-zip': benchLargeZip,
  backlog: benchBacklog,
  chat: benchChatMessages,
  bundle: benchApiBundle,
  traits: benchTraits,
  stored: benchStoredScans,
  search: benchScanSearch,
};

interface Options {
  definitions?: string;
  files?: string[];
  only?: string[];
  trial?: boolean;
}

const filesIn = (dir: string): string[] =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? resolve(entry.parentPath, entry.name) : []))
    .sort();

async function runSections(rig: Rig, only: Options['only']): Promise<void> {
  for (const [name, section] of Object.entries(SECTIONS)) {
    if (only && !only.includes(name)) continue;
    try {
      console.log(`\n(${name} took ${duration(await msOf(() => section(rig)))})`);
    } catch (error) {
      console.log(`\n## ${name} FAILED\n\n${(error as Error).stack}`);
      process.exitCode = 1;
    }
  }
}

async function bench({ definitions, files = [], only, trial = false }: Options): Promise<void> {
  const definitionsDir = definitions ? resolve(definitions) : cachedSyntheticDefinitions();
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}`,
  );
  console.log(`Definitions: ${definitions ?? 'synthetic, with the counts of the official ones'}`);
  if (trial) console.log('This is a trial: its figures mean nothing.');

  const workDir = mkdtempSync(join(tmpdir(), 'scangate-bench-'));
  try {
    const service = await startService(join(workDir, 'data'), definitionsDir);
    const rig: Rig = { service, definitionsDir, workDir, realFiles: files.flatMap(filesIn), isTrial: trial };
    await runSections(rig, only).finally(() => Promise.all([rig.clamd?.stop(), service.stop()]));
  } finally {
    rmSync(workDir, { recursive: true, force: true });
  }
}

new Command('npm run bench --')
  .description(
    'Measures Scangate against clamscan, a bare clamd and Apache Tika. It takes about half an hour.',
  )
  .option('--definitions <dir>', 'ClamAV signature files (default: a synthetic set of the official size)')
  .option('--files <dirs...>', 'ordinary files, which the sections real and folder need')
  .addOption(new Option('--only <sections...>', 'run only these').choices(Object.keys(SECTIONS)))
  .option('--trial', 'take tiny counts and sizes, to see that the sections work')
  .action(bench)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
