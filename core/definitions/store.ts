import { decodeTime, ulid } from 'ulid';
import { HOUR_MS } from '../time';
import { SetStore } from '../updaters/set-store';
import { upgradeManifest } from '../upgrade/manifest';
import { MANIFEST_KEY, SETS_PREFIX, UPDATER_STATE_KEY } from '../wiring/bucket-layout';
import {
  type DefinitionsSet,
  filesOf,
  type Manifest,
  manifestSchema,
  sameFiles,
  stampOf,
  type UpdaterState,
  updaterStateSchema,
} from './manifest';

/** Longer than any function can run, so nobody is still loading a set that was replaced this long ago. */
const PRUNE_GRACE_MS = HOUR_MS;

export class DefinitionsStore extends SetStore {
  /** Undefined until a first set has been published. */
  readManifest(): Promise<Manifest | undefined> {
    return this.readJson(MANIFEST_KEY, manifestSchema.transform(upgradeManifest));
  }

  /** What the inspector needs of a published set. */
  setOf(manifest: Manifest) {
    const { files, lightFiles = [] } = manifest;
    return {
      stamp: stampOf(manifest),
      download: (dir: string) => this.download(files, dir),
      downloadLight: lightFiles.length > 0 ? (dir: string) => this.download(lightFiles, dir) : undefined,
    };
  }

  async readUpdaterState(): Promise<UpdaterState> {
    const state = await this.readJson(UPDATER_STATE_KEY, updaterStateSchema);
    if (!state) return { format: 1, officialFiles: [], importedFiles: [] };
    return { ...state, lastGood: state.lastGood && upgradeManifest(state.lastGood) };
  }

  async changeUpdaterState(change: Partial<UpdaterState>): Promise<UpdaterState> {
    const state = { ...(await this.readUpdaterState()), ...change };
    await this.objects.put(UPDATER_STATE_KEY, JSON.stringify(state));
    return state;
  }

  /** Switches to a set whose files are stored already. An unchanged set keeps its version and date. */
  async publish(set: DefinitionsSet, now: number): Promise<Manifest> {
    const current = await this.readManifest();
    const sameKind = (['official', 'testOnly', 'fromFolder'] as const).every(
      (flag) => !current?.[flag] === !set[flag],
    );
    const isUnchanged = current && sameKind && sameFiles(current.files, set.files);
    if (isUnchanged && (current.lightFiles || !set.lightFiles)) return current;

    const version = ulid(Math.max(now, current ? decodeTime(current.version) + 1 : 0));
    // A light set changes no result, so gaining one empties no cache.
    const manifest: Manifest = isUnchanged
      ? { ...current, lightFiles: set.lightFiles }
      : { ...set, format: 1, version };
    await this.objects.put(MANIFEST_KEY, JSON.stringify(manifest));
    return manifest;
  }

  /** Malware scans then fail, until another set is published. */
  async withdraw(): Promise<void> {
    await this.objects.delete(MANIFEST_KEY);
  }

  /** Deletes files that nothing names any more. Call it before publishing: it spares a set just replaced. */
  async prune(now: number): Promise<void> {
    const current = await this.readManifest();
    if (current && now - decodeTime(current.version) < PRUNE_GRACE_MS) return;
    const { officialFiles, importedFiles, lastGood } = await this.readUpdaterState();
    const named = [...filesOf(current), ...filesOf(lastGood), ...officialFiles, ...importedFiles];

    // A recent file may belong to a set that is about to be published.
    for await (const { key, modifiedAt } of this.objects.list(SETS_PREFIX))
      if (now - modifiedAt >= PRUNE_GRACE_MS && !named.some((file) => file.key === key))
        await this.objects.delete(key);
  }
}
