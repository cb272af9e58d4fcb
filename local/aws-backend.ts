import { createHash } from 'node:crypto';
import type { AwsAccess } from '../core/aws/clients';
import type { DataFolder } from './data-folder';
import { type Emulators, startEmulators } from './emulators';
import { connectEmulator } from './external-emulator';
import { lockFolder } from './folder-lock';
import { regionOfBuckets } from './guarded-buckets';
import type { LocalOptions } from './options';
import { DEFAULT_REGION } from './template';
import { MAX_STORED_BYTES } from './upload-endpoint';

export interface AwsBackend {
  access: Required<AwsAccess>;
  /** Keeps this data folder's resources apart from whatever else an external emulator holds. */
  namePrefix: string;
  /** The embedded ones, if they are in use. */
  emulators?: Emulators;
}

/** Takes the data folder's lock, and starts the embedded emulators or connects to the external one. */
export async function openAwsBackend(
  { awsEndpoint, props }: LocalOptions,
  folder: DataFolder,
  logFd: number,
  onStop: (undo: () => unknown) => void,
): Promise<AwsBackend> {
  const { id, credentials } = folder.identity();
  const guarded = props?.guardedBuckets?.map(({ bucketName }) => bucketName) ?? [];
  const defaults = { region: DEFAULT_REGION, credentials };

  if (!awsEndpoint) {
    // fauxqs takes a request to tag an object for new contents.
    if (guarded.length > 0)
      throw new Error('The embedded emulators cannot guard a bucket: give an endpoint.');
    const emulators = await startEmulators(
      { dataDir: folder.dir, accessKeyId: credentials.accessKeyId, maxBodyBytes: 2 * MAX_STORED_BYTES },
      logFd,
    );
    onStop(emulators.stop);
    return { access: { ...defaults, endpoint: emulators.endpoint }, namePrefix: '', emulators };
  }

  const lock = await lockFolder(folder.dir);
  onStop(() => lock.close());
  const endpoint = await connectEmulator(awsEndpoint, defaults, onStop);
  const region =
    (await regionOfBuckets({ ...defaults, endpoint }, guarded)) ??
    folder.read('operator.json')?.access.region ??
    DEFAULT_REGION;
  // Buckets' names are shared by all regions.
  const mark = createHash('sha256').update(`${id} ${region}`).digest('hex').slice(0, 10);
  return { access: { region, endpoint, credentials }, namePrefix: `sg${mark}-` };
}
