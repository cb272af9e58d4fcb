import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EICAR_SIGNATURE_FILE } from '../../core/definitions/eicar';
import {
  ageHours,
  isUsable,
  type Manifest,
  type UpdateRequest,
  updateOutcomeSchema,
} from '../../core/definitions/manifest';
import { copySignatureFiles } from '../../core/definitions/signature-files';
import { describeFolder } from '../../core/updaters/set-store';
import { invokeUpdater } from '../invoke-updater';
import type { Operator } from '../operator';

function kindOf({ official, fromFolder, files }: Manifest): string {
  if (fromFolder) return 'the --definitions folder';
  if (official) return 'official';
  const hasImports = files.some(({ name }) => name !== EICAR_SIGNATURE_FILE.name);
  return hasImports ? 'imported signatures only' : 'test signature only';
}

const describe = (manifest: Manifest | undefined) => ({
  version: manifest?.version ?? null,
  kind: manifest ? kindOf(manifest) : null,
  date: manifest?.date ?? null,
  age_hours: manifest ? Math.round(ageHours(manifest, Date.now()) * 10) / 10 : null,
  files: manifest?.files.map(({ name }) => name) ?? [],
});

export async function readStatus(operator: Operator) {
  const store = operator.definitions;
  const [manifest, { lastRun }] = await Promise.all([store.readManifest(), store.readUpdaterState()]);
  const usable: boolean = isUsable(manifest, operator.resources.MAX_DEFINITIONS_AGE_DAYS, Date.now());
  return {
    usable,
    ...describe(manifest),
    last_update_at: lastRun?.at ?? null,
    last_update_problem: lastRun?.problem ?? null,
    problem: usable
      ? null
      : `Malware scans fail, because the definitions are ${manifest ? 'too old' : 'missing'}. ` +
        'Run "scangate definitions update", or "import" if the mirror is blocked.',
  };
}

/** The function does the checking, so this machine needs no ClamAV. */
export async function runUpdater(operator: Operator, request: UpdateRequest) {
  const { changed, manifest, problem } = await invokeUpdater(
    operator,
    {
      name: 'definitions',
      functionName: operator.resources.DEFINITIONS_FUNCTION,
      request: { ...request, isAwaited: true },
    },
    updateOutcomeSchema,
  );
  return { changed, ...describe(manifest), problem: problem ?? null };
}

export async function importFolder(operator: Operator, folder: string) {
  const draft = await mkdtemp(join(tmpdir(), 'scangate-import-'));
  try {
    await copySignatureFiles(folder, draft);
    const importFiles = await describeFolder(draft);
    const store = operator.definitions;
    await store.upload(draft, importFiles, (await store.readManifest())?.files);
    return await runUpdater(operator, { importFiles });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
